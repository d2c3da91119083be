/*
 * Keeps secrets out of all that a crawl with credentials writes.
 *
 * Each answer is searched for secrets when it is read. In its links they give way to placeholders before a
 * link becomes a key, so the state, file names and lists never see them; the vault puts the live values back
 * for the moment of a request. Bodies are masked last, on their way to the sinks (capture.h).
 */
#pragma once

#include "base/map.h"
#include "base/mask.h"
#include "model/settings.h"

struct page;

/* What a placeholder stands for in requests to one origin. */
struct binding {
    str key;         /* the origin, and then the placeholder */
    str value;       /* as a URL spells it */
    bool is_current; /* the site has just issued it, so it replaces an earlier one */
};

/* What one answer has shown. Zeroed, it is empty and ready. */
struct findings {
    struct arena arena;
    VEC(struct mask *) masks; /* held, so that they are still known when the answer is written */
    VEC(struct binding) bindings;
    bool has_secret_links;
    bool shows_key; /* some value looks like a key, and is not known to be one */
};

/* The live values of placeholders. It belongs to the network thread. Zeroed, it is empty and ready. */
struct vault {
    struct map recent, older; /* to strings among the map's keys */
};

/* settings.c. Registers the passwords and tokens that the user gave, for masking in bodies and addresses. */
void secrets_add_given(const struct settings *settings);

/*
 * findings.c. Any thread. Both fill the page's `findings`. The first also puts placeholders into its links; a
 * login, which is on its way to the page `sought`, follows them as they are.
 */
void secrets_read_page(struct page *page, const struct settings *settings, bool is_start);
void secrets_read_login_step(struct page *page, const struct settings *settings, const struct url *sought);
/* For an answer that is not crawled, such as one to a page's script. */
void secrets_read_internal(struct page *page, const struct settings *settings);
void findings_release(struct findings *findings);

/* placeholders.c. Puts placeholders into an address that the page has led to. It then lives in `findings`. */
void secrets_mask_address(struct page *page, const struct settings *settings, struct url *url);
/* The same for a redirect's target, which also loses each parameter that merely echoes a credential. */
void secrets_mask_redirect(struct page *page, const struct settings *settings, struct url *url);
bool url_has_placeholder(const struct url *url);

/* cookies.c. For cookies that no answer has set: imported ones, the browser's, another worker's. */
void vault_add_cookie(struct vault *vault, const struct url *site, str name, str value);
/* `lines` are those of a cookies.txt. */
void vault_add_cookie_lines(struct vault *vault, const struct url *site, str lines);

/* vault.c. Only an answer that was given logged in, or on the way to that, has live values. */
void vault_add(struct vault *vault, const struct findings *findings);
/* Puts the live values into `url`, which then lives in `arena`. False if some value is not known. */
bool vault_reveal(struct vault *vault, struct arena *arena, struct url *url);
void vault_release(struct vault *vault);
