#include "fetch/browser/saved_login.h"

#include "base/file.h"
#include "fetch/browser/profile.h"

json_t *saved_login_read(const char *profile, struct buf *storage)
{
    struct buf path = {0};
    buf_printf(&path, "%s/" PROFILE_LOGIN_FILE, profile);
    json_t *saved = json_load_file(buf_cstr(&path), 0, NULL);
    json_t *cookies = json_incref(json_object_get(saved, "cookies"));
    buf_add(storage, json_text_at(saved, "storage"));
    json_decref(saved);
    buf_release(&path);
    return cookies;
}

bool saved_login_write(const char *profile, json_t *cookies, str storage, struct error *error)
{
    struct buf path = {0}, text = {0};
    json_t *saved = json_pack("{sO* so}", "cookies", cookies, "storage", json_from_text(storage));
    buf_printf(&path, "%s/" PROFILE_LOGIN_FILE, profile);
    json_append(&text, saved);
    bool ok = file_replace(buf_cstr(&path), buf_str(&text), 0600, error);
    json_decref(saved);
    buf_release(&text);
    buf_release(&path);
    return ok;
}
