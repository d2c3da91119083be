#include "auth/account.h"

#include "auth/gss.h"
#include "base/hash.h"

struct account *keyring_account(struct keyring *keyring, const struct password_rule *rule, bool is_proxy)
{
    struct hash128 key = hash128(secret_reveal(rule->password), hash64(rule->user, is_proxy));
    struct map_slot *slot = map_put(&keyring->accounts, BYTES_OF(key));
    if (!slot->value) {
        struct account *account = slot->value = mem_zeroed(1, sizeof *account);
        account->key = key;
    }
    return slot->value;
}

void keyring_release(struct keyring *keyring)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&keyring->accounts, slot));) {
        struct account *account = slot->value;
        gss_login_free(account->gss);
        buf_release(&account->known_good_url);
        free(account);
    }
    map_release(&keyring->accounts);
}

enum account_state account_state(const struct account *account)
{
    if (account->is_lost)
        return ACCOUNT_LOST;
    if (account->needs_check)
        return ACCOUNT_BUSY;
    if (account->refusals >= ACCOUNT_TRIES)
        return ACCOUNT_SPENT;
    unsigned max_attempts = account->has_worked ? ACCOUNT_TRIES - account->refusals : 1;
    return !account->is_proven && account->attempts >= max_attempts ? ACCOUNT_BUSY : ACCOUNT_READY;
}

static void prove(struct account *account)
{
    account->is_proven = true;
    account->refusals = 0;
}

void account_accept(struct account *account, const struct url *url, bool was_asked)
{
    account->has_worked = true;
    if (was_asked || (!account->refusals && ++account->unasked_pages >= ACCOUNT_PROVING_PAGES))
        prove(account);
    if (url && (was_asked || !account->known_good_url_is_private)) {
        account->known_good_url.len = 0;
        buf_add(&account->known_good_url, url->href);
        account->known_good_url_is_private = was_asked;
    }
}

void account_refuse(struct account *account)
{
    bool can_be_checked = account->has_worked && account->known_good_url.len;
    account->needs_check |= can_be_checked;
    if (!can_be_checked || !account->is_proven)
        account->refusals++;
}

void account_end_check(struct account *account, enum account_check check)
{
    account->needs_check = false;
    account->inconclusive_checks = check == CHECK_INCONCLUSIVE ? account->inconclusive_checks + 1 : 0;
    account->is_lost |= check == CHECK_REFUSED || account->inconclusive_checks >= ACCOUNT_TRIES;
    if (check == CHECK_PASSED)
        prove(account);
    if (check == CHECK_POINTLESS) {
        if (account->is_proven) /* so the refusal that caused the check was not counted */
            account->refusals++;
        account->has_worked = account->is_proven = account->known_good_url_is_private = false;
        account->known_good_url.len = 0;
    }
}
