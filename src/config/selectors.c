#include "config/selectors.h"

#include "base/hash.h"
#include "extract/extract.h"
#include "extract/html/selector.h"

/* An option that is given several times is one list. Its text goes into `*hash`. */
static bool parse_option(struct loader *loader, enum option_id id, const struct selector **result,
                         uint64_t *hash)
{
    const char *list = NULL;
    struct selector *selector = ARENA_NEW(loader->arena, struct selector);
    VALUE_EACH (value, &loader->values, id) {
        const char *text = value->written.text.ptr;
        list = list ? arena_printf(loader->arena, "%s, %s", list, text) : text;
        if (!selector_parse(loader->arena, value->written.text, selector, loader->error) ||
            !selector_parse(loader->arena, str_of(list), selector, loader->error))
            return blame(loader, &value->written);
        *result = selector;
    }
    *hash = hash64(str_of(list), *hash);
    return true;
}

bool selectors_complete(struct loader *loader)
{
    struct output_settings *output = &loader->settings->output;
    uint64_t hash = EXTRACT_VERSION;
    bool ok = parse_option(loader, OPTION_CONTENT, &output->selectors.content, &hash) &&
              parse_option(loader, OPTION_DROP, &output->selectors.drop, &hash);
    output->extractor = (uint32_t)hash;
    return ok;
}
