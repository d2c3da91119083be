#include "extract/script/listeners.h"

enum {
    MAX_TOKENS_TO_VARIABLE = 200
};

/* Of getElementById("id"), querySelector("#id") or $("a.class"), whose closing bracket is at `end`. */
static struct listener_target target_of_lookup(const struct outline *outline, size_t end)
{
    const struct script_token *argument = outline_at(outline, end - 1);
    str selector = argument->text;
    if (argument->kind != SCRIPT_STRING || !outline_is(outline, end, ")") ||
        !outline_is(outline, end - 2, "("))
        return (struct listener_target){0};
    if (outline_is(outline, end - 3, "getElementById"))
        return (struct listener_target){'#', selector};
    for (size_t i = selector.len; i-- > 0;)
        if (ascii_is_among(selector.ptr[i], "#."))
            return (struct listener_target){selector.ptr[i], str_skip(selector, i + 1)};
    return (struct listener_target){0};
}

/* An element's id is a variable too, unless the script gives that another value. */
static struct listener_target target_of_variable(const struct outline *outline, size_t index)
{
    str name = outline_at(outline, index)->text;
    for (size_t at = index; at-- > 0 && index - at < MAX_TOKENS_TO_VARIABLE;)
        if (outline_is(outline, at + 1, "=") && str_eq(outline_at(outline, at)->text, name))
            return target_of_lookup(outline, outline_is(outline, at + 3, ".") ? at + 7 : at + 5);
    return (struct listener_target){'#', name};
}

/* The name of the method or property that takes what follows `before` as a listener; 0 if none does. */
static size_t wiring_at(const struct outline *outline, size_t before)
{
    if (outline_is(outline, before, ","))
        return outline_is_one_of(outline, before - 1, SCRIPT_STRING, "click change") ? before - 3 : 0;
    bool takes = outline_is(outline, before, "(") || outline_is(outline, before, "=");
    return takes && outline_is_one_of(outline, before - 1, SCRIPT_WORD, "click change onclick onchange")
               ? before - 1
               : 0;
}

struct listener_target listener_target_after(const struct outline *outline, size_t before)
{
    size_t wiring = wiring_at(outline, before), element = wiring - 2;
    if (!outline_is(outline, wiring - 1, ".") && !outline_is(outline, wiring - 1, "?."))
        return (struct listener_target){0};
    return outline_at(outline, element)->kind == SCRIPT_WORD ? target_of_variable(outline, element)
                                                             : target_of_lookup(outline, element);
}

str listener_name(struct arena *arena, struct listener_target target)
{
    return str_of(arena_printf(arena, "%c%.*s", target.sign, STR_ARG(target.name)));
}
