#include "auth/gss.h"

#include <ctype.h>
#include <gssapi/gssapi_ext.h>
#include <gssapi/gssapi_krb5.h>
#include <krb5.h>

#include "base/arena.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define IGNORING_LEAKS(statement) (__lsan_disable(), (statement), __lsan_enable())
#else
#define IGNORING_LEAKS(statement) (statement)
#endif

static gss_OID_desc ntlm_mechanism = {10, "\x2b\x06\x01\x04\x01\x82\x37\x02\x02\x0a"};
static gss_OID_desc spnego_mechanism = {6, "\x2b\x06\x01\x05\x05\x02"};

struct gss_login {
    gss_cred_id_t ntlm;
    struct buf ntlm_user; /* with the domain that `ntlm` was made for */
    gss_cred_id_t kerberos;
    /* The key distribution centre is not asked again after a failure: each question tries the password. */
    bool kerberos_failed, password_is_wrong;
};

struct status {
    OM_uint32 major, minor;
};

void gss_configure(const char *workstation)
{
    /* gss-ntlmssp takes its settings from the environment. Its default level is NTLMv2 alone. */
    if (getenv("LM_COMPAT_LEVEL"))
        unsetenv("LM_COMPAT_LEVEL");
    if (workstation)
        setenv("NETBIOS_COMPUTER_NAME", workstation, 1);
}

struct gss_login *gss_login_new(void)
{
    return mem_zeroed(1, sizeof(struct gss_login));
}

static void release_credential(gss_cred_id_t *credential)
{
    OM_uint32 minor;
    if (*credential)
        gss_release_cred(&minor, credential);
    *credential = GSS_C_NO_CREDENTIAL;
}

void gss_login_free(struct gss_login *login)
{
    if (!login)
        return;
    release_credential(&login->ntlm);
    release_credential(&login->kerberos);
    buf_release(&login->ntlm_user);
    free(login);
}

static gss_buffer_desc buffer_of(str text)
{
    return (gss_buffer_desc){text.len, (void *)text.ptr};
}

static void give_up(struct handshake *handshake, const char *what, struct status status, const char *remedy)
{
    OM_uint32 minor, more = 0;
    gss_buffer_desc text = GSS_C_EMPTY_BUFFER;
    gss_display_status(&minor, status.minor ? status.minor : status.major,
                       status.minor ? GSS_C_MECH_CODE : GSS_C_GSS_CODE, GSS_C_NO_OID, &more, &text);
    handshake->result = HANDSHAKE_IMPOSSIBLE;
    handshake->output.len = 0;
    buf_printf(&handshake->output, "%s (%.*s)%s", what, STR_ARG(((str){text.value, text.length})), remedy);
    gss_release_buffer(&minor, &text);
}

static struct status acquire_with_password(const struct handshake *handshake, const char *user,
                                           gss_OID mechanism, gss_cred_id_t *credential)
{
    struct status status;
    OM_uint32 minor;
    gss_name_t name = GSS_C_NO_NAME;
    gss_buffer_desc text = buffer_of(str_of(user)), password = buffer_of(secret_reveal(handshake->password));
    status.major = gss_import_name(&status.minor, &text, GSS_C_NT_USER_NAME, &name);
    if (!GSS_ERROR(status.major))
        status.major = gss_acquire_cred_with_password(&status.minor, name, &password, GSS_C_INDEFINITE,
                                                      &(gss_OID_set_desc){1, mechanism}, GSS_C_INITIATE,
                                                      credential, NULL, NULL);
    gss_release_name(&minor, &name);
    return status;
}

static struct status make_token(struct handshake *handshake, gss_cred_id_t credential, gss_OID mechanism)
{
    struct status status;
    OM_uint32 minor;
    struct buf service = {0};
    buf_printf(&service, "HTTP@%.*s", STR_ARG(handshake->host));
    gss_name_t name = GSS_C_NO_NAME;
    gss_ctx_id_t context = handshake->context;
    gss_buffer_desc text = buffer_of(buf_str(&service)), input = buffer_of(buf_str(&handshake->input));
    gss_buffer_desc output = GSS_C_EMPTY_BUFFER;
    struct gss_channel_bindings_struct binding = {.application_data =
                                                      buffer_of(buf_str(&handshake->binding))};
    status.major = gss_import_name(&status.minor, &text, GSS_C_NT_HOSTBASED_SERVICE, &name);
    if (!GSS_ERROR(status.major))
        status.major =
            gss_init_sec_context(&status.minor, credential, &context, name, mechanism, 0, 0,
                                 handshake->binding.len ? &binding : GSS_C_NO_CHANNEL_BINDINGS,
                                 input.length ? &input : GSS_C_NO_BUFFER, NULL, &output, NULL, NULL);
    handshake->context = context;
    handshake->output.len = 0;
    buf_add(&handshake->output, (str){output.value, output.length});
    gss_release_buffer(&minor, &output);
    gss_release_name(&minor, &name);
    buf_release(&service);
    return status;
}

static void end_context(struct handshake *handshake)
{
    OM_uint32 minor;
    gss_ctx_id_t context = handshake->context;
    if (context)
        gss_delete_sec_context(&minor, &context, GSS_C_NO_BUFFER);
    handshake->context = NULL;
}

/*
 * The Kerberos principal of the user, or NULL. A bare name is in the default realm only where that is the
 * host's or was chosen on purpose: Debian's krb5.conf names MIT's realm, which must get no password.
 */
static const char *principal_of(const struct handshake *handshake, struct arena *arena)
{
    char *name = arena_cstr(arena, handshake->user);
    char *at = strrchr(name, '@');
    if (strchr(name, '\\'))
        return NULL;
    for (char *letter = at; letter && *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    if (at || getenv("KRB5_CONFIG"))
        return name;
    krb5_context library;
    char *realm = NULL;
    if (krb5_init_context(&library) != 0)
        return NULL;
    bool is_local = krb5_get_default_realm(library, &realm) == 0 &&
                    str_ends_nocase(handshake->host, str_of(arena_printf(arena, ".%s", realm)));
    krb5_free_default_realm(library, realm);
    krb5_free_context(library);
    return is_local ? name : NULL;
}

/* SPNEGO, held to Kerberos, from the ticket cache that `store` names or from the user's. */
static struct status acquire_spnego(struct gss_login *login, gss_const_key_value_set_t store)
{
    struct status status;
    status.major = gss_acquire_cred_from(&status.minor, GSS_C_NO_NAME, GSS_C_INDEFINITE,
                                         &(gss_OID_set_desc){1, &spnego_mechanism}, GSS_C_INITIATE, store,
                                         &login->kerberos, NULL, NULL);
    if (!GSS_ERROR(status.major))
        status.major =
            gss_set_neg_mechs(&status.minor, login->kerberos, &(gss_OID_set_desc){1, gss_mech_krb5});
    return status;
}

/* Asking SPNEGO itself would send the password once for each Kerberos mechanism that it has. */
static void log_in_to_kerberos(const struct handshake *handshake, const char *principal, struct arena *arena)
{
    struct gss_login *login = handshake->login;
    gss_cred_id_t tickets = GSS_C_NO_CREDENTIAL;
    gss_key_value_element_desc cache = {"ccache", arena_printf(arena, "MEMORY:hallpass-%p", (void *)login)};
    gss_key_value_set_desc store = {1, &cache};
    struct status status = acquire_with_password(handshake, principal, gss_mech_krb5, &tickets);
    login->password_is_wrong =
        GSS_ERROR(status.major) && (status.minor == (OM_uint32)KRB5KDC_ERR_PREAUTH_FAILED ||
                                    status.minor == (OM_uint32)KRB5KRB_AP_ERR_BAD_INTEGRITY);
    if (!GSS_ERROR(status.major))
        status.major = gss_store_cred_into(&status.minor, tickets, GSS_C_INITIATE, gss_mech_krb5, 1, 0,
                                           &store, NULL, NULL);
    login->kerberos_failed = GSS_ERROR(status.major) || GSS_ERROR(acquire_spnego(login, &store).major);
    release_credential(&tickets);
}

static bool is_current(gss_cred_id_t credential)
{
    OM_uint32 minor, lifetime = 0;
    return credential && !GSS_ERROR(gss_inquire_cred(&minor, credential, NULL, &lifetime, NULL, NULL)) &&
           lifetime;
}

static struct status acquire_kerberos(const struct handshake *handshake, struct arena *arena)
{
    struct gss_login *login = handshake->login;
    if (!login->kerberos_failed && is_current(login->kerberos))
        return (struct status){GSS_S_COMPLETE, 0};
    release_credential(&login->kerberos);
    if (!handshake->password)
        return acquire_spnego(login, GSS_C_NO_CRED_STORE);
    const char *principal = login->kerberos_failed ? NULL : principal_of(handshake, arena);
    if (principal)
        log_in_to_kerberos(handshake, principal, arena);
    return (struct status){principal && !login->kerberos_failed ? GSS_S_COMPLETE : GSS_S_NO_CRED, 0};
}

static void step_kerberos(struct handshake *handshake, struct arena *arena)
{
    struct status status = acquire_kerberos(handshake, arena);
    if (!GSS_ERROR(status.major))
        status = make_token(handshake, handshake->login->kerberos, &spnego_mechanism);
    end_context(handshake);
    if (handshake->login->password_is_wrong)
        handshake->result = HANDSHAKE_WRONG_PASSWORD;
    else if (GSS_ERROR(status.major))
        give_up(handshake, "there is no Kerberos ticket for it", status, "; get one with kinit");
    else
        handshake->result = HANDSHAKE_TICKET;
}

static bool has_ntlm(void)
{
    OM_uint32 minor;
    gss_OID_set mechanisms = GSS_C_NO_OID_SET;
    int is_present = 0;
    if (!GSS_ERROR(gss_indicate_mechs(&minor, &mechanisms)))
        gss_test_oid_set_member(&minor, &ntlm_mechanism, mechanisms, &is_present);
    gss_release_oid_set(&minor, &mechanisms);
    return is_present;
}

/* The credential is kept, because gss-ntlmssp 1.2 leaks 6 KB each time that it makes one. */
static struct status acquire_ntlm(const struct handshake *handshake, const char *user)
{
    struct gss_login *login = handshake->login;
    struct status status = {GSS_S_COMPLETE, 0};
    if (login->ntlm && str_eq(buf_str(&login->ntlm_user), str_of(user)))
        return status;
    release_credential(&login->ntlm);
    login->ntlm_user.len = 0;
    buf_add(&login->ntlm_user, str_of(user));
    IGNORING_LEAKS(status = acquire_with_password(handshake, user, &ntlm_mechanism, &login->ntlm));
    return status;
}

static const char *ntlm_name(const struct handshake *handshake, struct arena *arena)
{
    str user = handshake->user;
    size_t at = str_find_last(user, '@');
    if (str_find_char(user, '\\') != STR_NONE || (at == STR_NONE && !handshake->domain.len))
        return arena_cstr(arena, user);
    /* Windows wants a user principal name whole, and gss-ntlmssp would split it at an unescaped '@'. */
    if (at != STR_NONE)
        return arena_printf(arena, "%.*s\\%.*s", STR_ARG(str_head(user, at)), STR_ARG(str_skip(user, at)));
    return arena_printf(arena, "%.*s\\%.*s", STR_ARG(handshake->domain), STR_ARG(user));
}

static void step_ntlm(struct handshake *handshake, struct arena *arena)
{
    struct status status = acquire_ntlm(handshake, ntlm_name(handshake, arena));
    if (!GSS_ERROR(status.major))
        status = make_token(handshake, handshake->login->ntlm, &ntlm_mechanism);
    if (!GSS_ERROR(status.major))
        handshake->result = status.major & GSS_S_CONTINUE_NEEDED ? HANDSHAKE_OPENING : HANDSHAKE_PROOF;
    else if (has_ntlm())
        give_up(handshake, "the NTLM handshake failed", status, "");
    else
        give_up(handshake, "GSSAPI has no NTLM", status, "; install the package gss-ntlmssp");
}

void handshake_step(struct handshake *handshake)
{
    struct arena arena = {0};
    bool is_kerberos = handshake->tries_kerberos && !handshake->context;
    if (is_kerberos)
        step_kerberos(handshake, &arena);
    if (!is_kerberos || (handshake->result == HANDSHAKE_IMPOSSIBLE && handshake->password))
        step_ntlm(handshake, &arena);
    arena_release(&arena);
}

void handshake_release(struct handshake *handshake)
{
    end_context(handshake);
    buf_release(&handshake->binding);
    buf_release(&handshake->input);
    buf_release(&handshake->output);
    *handshake = (struct handshake){0};
}
