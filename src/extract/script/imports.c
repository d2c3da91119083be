#include "extract/script/imports.h"

#include "extract/script/lexer.h"

/* Any other name is a package's, which only an import map resolves. */
static bool is_module_address(str text)
{
    bool is_address = str_starts(text, S("./")) || str_starts(text, S("../")) || str_starts(text, S("/")) ||
                      str_starts(text, S("http://")) || str_starts(text, S("https://"));
    return is_address && !str_ends(text, S("/"));
}

static void add_module(struct references *references, str raw)
{
    str address = script_string_value(references->source, raw, IN_RAW_TEXT, false);
    if (is_module_address(address))
        references_add(references, (struct reference){.text = raw,
                                                      .address = address,
                                                      .role = ROLE_ASSET,
                                                      .syntax = SYNTAX_MODULE,
                                                      .flags = LINK_SCRIPT});
}

/* `before` has the three tokens before a string, the nearest first. */
static bool names_module(const struct script_token *before, const struct script_token *after)
{
    if (!script_token_is(&before[0], "("))
        return script_token_is(&before[0], "import") || script_token_is(&before[0], "from");
    return script_token_is(&before[1], "import") && !script_token_is(&before[2], ".") &&
           (script_token_is(after, ")") || script_token_is(after, ","));
}

void references_add_imports(struct references *references, str code)
{
    if (str_find(code, S("import")) == STR_NONE && str_find(code, S("export")) == STR_NONE)
        return;
    struct script_lexer lexer = {.rest = code};
    struct script_token last[4] = {0};
    for (struct script_token token; last[0].kind != SCRIPT_END || lexer.rest.len; last[0] = token) {
        token = script_lexer_next(&lexer);
        if (last[0].kind == SCRIPT_STRING && names_module(last + 1, &token))
            add_module(references, last[0].text);
        memmove(last + 1, last, sizeof last - sizeof *last);
    }
}

void references_add_import_map(struct references *references, str json)
{
    struct script_lexer lexer = {.rest = json};
    for (struct script_token last = {0}, token; (token = script_lexer_next(&lexer)).kind; last = token)
        if (token.kind == SCRIPT_STRING && script_token_is(&last, ":"))
            add_module(references, token.text);
}
