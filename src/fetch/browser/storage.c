#include "fetch/browser/storage.h"

#include "base/mask.h"
#include "fetch/browser/scripts.h"
#include "keywords/secrets.h"

static void items_arrived(void *context, json_t *result)
{
    (void)context;
    const json_t *items = devtools_value(result);
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        str value = json_text_at(item, "value");
        if (name_means_login(json_text_at(item, "name")) && mask_suits_token(value))
            mask_release(mask_hold(value, true));
    }
}

void storage_mask_tokens(struct devtools *devtools, const char *session)
{
    devtools_evaluate(devtools, session, STORAGE_JS, items_arrived, NULL);
}
