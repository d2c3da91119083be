#include "extract/script/functions.h"

#include "extract/script/listeners.h"

enum {
    MAX_CALL_DEPTH = 8
};

struct function {
    str body;
    struct function *namesake; /* methods of several objects may share a name */
    bool is_read;
    enum callee_meaning meaning;
    struct script_address destination; /* has no place if there is none */
};

static void add_function(struct script_functions *functions, str name, str body)
{
    struct function *function = ARENA_NEW(&functions->by_name.keys, struct function);
    struct map_slot *slot = map_put(&functions->by_name, name);
    *function = (struct function){.body = body, .namesake = slot->value};
    slot->value = function;
}

/* button.addEventListener("click", enter) */
static void add_named_listeners(struct script_functions *functions, const struct outline *outline)
{
    for (size_t i = 1; i < outline->tokens.count; i++) {
        if (outline_at(outline, i)->kind != SCRIPT_WORD)
            continue;
        struct listener_target target = listener_target_after(outline, i - 1);
        str body = target.name.len ? script_functions_body(functions, outline_at(outline, i)->text) : S("");
        if (body.len && callee_meaning_of(outline_at(outline, i)->text) < CALLEE_MAY_CHANGE)
            add_function(functions, listener_name(&functions->by_name.keys, target), body);
    }
}

void script_functions_add(struct script_functions *functions, const struct outline *outline)
{
    for (size_t start = 0, end; start < outline->tokens.count; start = end + 1) {
        end = outline_deferred_end(outline, start);
        if (end == start)
            continue;
        struct listener_target target =
            listener_target_after(outline, outline_before_function(outline, start));
        str name = target.name.len ? listener_name(&functions->by_name.keys, target)
                                   : outline_function_name(outline, start);
        if (name.len)
            add_function(functions, name, outline_text_between(outline, start, end));
    }
    add_named_listeners(functions, outline);
}

void script_functions_release(struct script_functions *functions)
{
    map_release(&functions->by_name);
}

str script_functions_body(const struct script_functions *functions, str name)
{
    const struct function *function = map_get(&functions->by_name, name);
    return function ? function->body : S("");
}

static struct script_address destination_in(const struct outline *outline)
{
    script_address_list addresses = {0};
    script_find_addresses(outline, &addresses);
    struct script_address destination = {0};
    VEC_EACH (address, &addresses)
        if (!destination.place.len && address->use != USE_ARGUMENT && address->use != USE_CALL)
            destination = *address;
    VEC_RELEASE(&addresses);
    return destination;
}

static enum callee_meaning meaning_of_token(const struct outline *outline, size_t index)
{
    enum address_use use;
    if (script_requests_at(outline, index))
        return CALLEE_REQUESTS;
    return script_destination_at(outline, index, &use) ? CALLEE_NAVIGATES : CALLEE_UNKNOWN;
}

static const struct function *read_function(struct script_functions *functions, str name, unsigned depth);

static void read_body(struct script_functions *functions, struct function *function, str body, unsigned depth)
{
    struct outline outline;
    outline_init(&outline, body);
    if (script_may_change_data(&outline))
        function->meaning = CALLEE_CHANGES;
    for (size_t i = 0; i < outline.tokens.count && function->meaning != CALLEE_CHANGES; i++) {
        if (outline_at(&outline, i)->kind != SCRIPT_WORD)
            continue;
        const struct function *called = read_function(functions, outline_at(&outline, i)->text, depth + 1);
        enum callee_meaning meaning = called ? called->meaning : meaning_of_token(&outline, i);
        function->meaning = MAX(function->meaning, meaning);
    }
    if (!function->namesake)
        function->destination = destination_in(&outline);
    outline_release(&outline);
}

static const struct function *read_function(struct script_functions *functions, str name, unsigned depth)
{
    static const struct function too_deep = {.meaning = CALLEE_MAY_CHANGE};
    struct function *function = map_get(&functions->by_name, name);
    if (!function || function->is_read)
        return function;
    if (depth > MAX_CALL_DEPTH)
        return &too_deep;
    function->is_read = true;
    for (const struct function *each = function; each; each = each->namesake)
        read_body(functions, function, each->body, depth);
    return function;
}

enum callee_meaning script_functions_meaning(struct script_functions *functions, str name)
{
    const struct function *function = read_function(functions, name, 0);
    enum callee_meaning by_name = callee_meaning_of(name);
    return function ? MAX(by_name, function->meaning) : by_name;
}

const struct script_address *script_functions_destination(struct script_functions *functions, str name)
{
    const struct function *function = read_function(functions, name, 0);
    bool has_one = function && function->destination.place.len;
    return has_one && script_functions_meaning(functions, name) < CALLEE_MAY_CHANGE ? &function->destination
                                                                                    : NULL;
}
