#include "auth/account.h"

#include "auth/gss.h"
#include "base/hash.h"

struct account *keyring_account(struct keyring *keyring, const struct password_rule *rule, bool is_proxy)
{
    struct hash128 key = hash128(secret_reveal(rule->password), hash64(rule->user, is_proxy));
    struct map_slot *slot = map_put(&keyring->accounts, (str){(const char *)&key, sizeof key});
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
        buf_release(&account->witness);
        free(account);
    }
    map_release(&keyring->accounts);
}

enum account_state account_state(const struct account *account)
{
    if (account->is_lost)
        return ACCOUNT_LOST;
    if (account->refusals >= ACCOUNT_TRIES)
        return ACCOUNT_SPENT;
    return account->is_on_trial || account->is_doubted ? ACCOUNT_BUSY : ACCOUNT_READY;
}

void account_accept(struct account *account, const struct url *url, bool was_asked)
{
    account->has_worked = true;
    if (was_asked)
        account->refusals = 0;
    if (url && (was_asked || !account->witness.len)) {
        account->witness.len = 0;
        buf_add(&account->witness, url->href);
        account->witness_is_private = was_asked;
    }
}

void account_refuse(struct account *account)
{
    if (account->has_worked && account->witness.len)
        account->is_doubted = true;
    else
        account->refusals++;
}

void account_settle(struct account *account, enum account_check check)
{
    account->is_doubted = false;
    account->unsettled_checks = check == CHECK_UNSETTLED ? account->unsettled_checks + 1 : 0;
    account->is_lost |= check == CHECK_REFUSED || account->unsettled_checks >= ACCOUNT_TRIES;
    if (check == CHECK_POINTLESS) {
        account->has_worked = account->witness_is_private = false;
        account->witness.len = 0;
        account->refusals++;
    }
}
