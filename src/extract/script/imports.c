#include "extract/script/imports.h"

#include "extract/script/lexer.h"
#include "extract/script/values.h"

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

/* Takes these space-separated tokens. False at the first that differs. */
static bool take_tokens(struct script_lexer *lexer, const char *expected)
{
    for (str rest = str_of(expected); rest.len;) {
        struct script_token token = script_lexer_next(lexer);
        if (token.kind == SCRIPT_STRING || !str_eq(token.text, str_next_word(&rest)))
            return false;
    }
    return true;
}

/* Takes a string that is a whole argument, and the sign after it. No browser loads it from disk, so it stays.
 */
static bool take_asset(struct script_lexer *lexer, struct source *source, struct reference *asset)
{
    struct script_token string = script_lexer_next(lexer), after = script_lexer_next(lexer);
    if (string.kind != SCRIPT_STRING || !(script_token_is(&after, ",") || script_token_is(&after, ")")))
        return false;
    *asset = (struct reference){.text = string.text,
                                .address = script_string_value(source, string.text, IN_RAW_TEXT, false),
                                .role = ROLE_ASSET,
                                .syntax = SYNTAX_NONE,
                                .flags = LINK_UNPROVEN};
    return asset->address.len;
}

static void add_imported_scripts(struct references *references, struct script_lexer lexer)
{
    struct reference asset;
    for (bool has_more = take_tokens(&lexer, "("); has_more && take_asset(&lexer, references->source, &asset);
         has_more = script_token_is(&lexer.last, ","))
        references_add(references, asset);
}

/* Its address counts from the page, and not from the script that names it. */
static void add_worker(struct references *references, struct script_lexer lexer, const char *opening)
{
    struct reference asset;
    if (!take_tokens(&lexer, opening) || !take_asset(&lexer, references->source, &asset))
        return;
    asset.address = script_address_from_page(references->source, asset.address);
    references_add(references, asset);
}

/* A URL object may be made for any request, so only a file's counts. */
static void add_constructed(struct references *references, struct script_lexer lexer)
{
    struct script_token name = script_lexer_next(&lexer);
    struct reference asset;
    if (script_token_is(&name, "Worker") || script_token_is(&name, "SharedWorker"))
        add_worker(references, lexer, "(");
    else if (script_token_is(&name, "URL") && take_tokens(&lexer, "(") &&
             take_asset(&lexer, references->source, &asset) && take_tokens(&lexer, "import . meta . url") &&
             address_is_static_file(asset.address))
        references_add(references, asset);
}

void references_add_imports(struct references *references, str code)
{
    if (str_find(code, S("import")) == STR_NONE && str_find(code, S("export")) == STR_NONE &&
        str_find(code, S("Worker")) == STR_NONE)
        return;
    struct script_lexer lexer = {.rest = code};
    struct script_token last[4] = {0};
    for (struct script_token token; last[0].kind != SCRIPT_END || lexer.rest.len; last[0] = token) {
        token = script_lexer_next(&lexer);
        if (last[0].kind == SCRIPT_STRING && names_module(last + 1, &token))
            add_module(references, last[0].text);
        if (script_token_is(&token, "new"))
            add_constructed(references, lexer);
        else if (script_token_is(&token, "importScripts"))
            add_imported_scripts(references, lexer);
        else if (script_token_is(&token, "serviceWorker"))
            add_worker(references, lexer, ". register (");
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
