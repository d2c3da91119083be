#include "fetch/browser/storage.h"

#include "fetch/browser/scripts.h"
#include "fetch/browser/tokens.h"
#include "model/login_view.h"

static void mask_tokens(void *context, json_t *result)
{
    (void)context;
    const json_t *items = json_object_get(devtools_value(result), "items");
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        tokens_mask_stored(json_text_at(item, "name"), json_text_at(item, "value"));
    }
}

static void call_script(struct devtools *devtools, const char *session, const char *method,
                        devtools_reply *reply, void *context)
{
    struct buf script = {0};
    buf_printf(&script, "(%.*s)().%s()", STR_ARG(STORAGE_JS), method);
    devtools_evaluate(devtools, session, buf_str(&script), reply, context);
    buf_release(&script);
}

void storage_mask_tokens(struct devtools *devtools, const char *session)
{
    call_script(devtools, session, "list", mask_tokens, NULL);
}

void storage_read(struct devtools *devtools, const char *session, devtools_reply *reply, void *context)
{
    call_script(devtools, session, "read", reply, context);
}

void storage_read_for_replay(struct devtools *devtools, const char *session, devtools_reply *reply,
                             void *context)
{
    struct buf script = {0};
    buf_printf(&script, "(%.*s)()", STR_ARG(REPLAY_JS));
    devtools_evaluate(devtools, session, buf_str(&script), reply, context);
    buf_release(&script);
}

void storage_take(json_t *result, const struct url *site, struct buf *storage)
{
    const json_t *value = devtools_value(result);
    struct url page;
    if (!url_from_href(json_text_at(value, "site"), &page) || !login_site_has(site, &page))
        return;
    mask_tokens(NULL, result);
    storage->len = 0;
    buf_add(storage, json_text_at(value, "storage"));
}

void storage_restore(struct devtools *devtools, const char *session, str storage, unsigned login)
{
    json_t *source = json_sprintf("(%.*s)(%.*s, %u)", STR_ARG(RESTORE_JS), STR_ARG(storage), login);
    devtools_send(devtools, session, "Page.addScriptToEvaluateOnNewDocument",
                  json_pack("{so}", "source", source));
}
