#include "fetch/trust.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

enum {
    MAX_INTERMEDIATES = 256 /* the oldest make room */
};

void trust_load_authorities(struct trust *trust, const char *path)
{
    if (trust->authorities || !path)
        return;
    BIO *file = BIO_new_file(path, "r");
    trust->authorities = file ? PEM_X509_INFO_read_bio(file, NULL, NULL, NULL) : NULL;
    BIO_free(file);
    ERR_clear_error(); /* libcurl would take them for its own */
}

static bool add_intermediate(struct trust *trust, X509 *certificate)
{
    if (sk_X509_num(trust->intermediates) >= MAX_INTERMEDIATES)
        X509_free(sk_X509_shift(trust->intermediates));
    return certificate &&
           X509_add_cert(trust->intermediates, certificate, X509_ADD_FLAG_UP_REF | X509_ADD_FLAG_NO_DUP);
}

static bool add_bundle(struct trust *trust, BIO *input, bool is_pem)
{
    PKCS7 *bundle = is_pem ? PEM_read_bio_PKCS7(input, NULL, NULL, "") : d2i_PKCS7_bio(input, NULL);
    STACK_OF(X509) *certificates =
        bundle && PKCS7_type_is_signed(bundle) && bundle->d.sign ? bundle->d.sign->cert : NULL;
    bool ok = false;
    for (int i = 0; i < sk_X509_num(certificates); i++)
        ok = add_intermediate(trust, sk_X509_value(certificates, i));
    PKCS7_free(bundle);
    return ok;
}

bool trust_add_intermediates(struct trust *trust, str bytes)
{
    if (!trust->intermediates)
        trust->intermediates = mem_checked(sk_X509_new_null());
    BIO *input = mem_checked(BIO_new_mem_buf(bytes.ptr, (int)bytes.len));
    bool is_pem = str_starts(str_trim(bytes), S("-----BEGIN"));
    X509 *certificate = is_pem ? PEM_read_bio_X509(input, NULL, NULL, "") : d2i_X509_bio(input, NULL);
    bool ok = certificate ? add_intermediate(trust, certificate)
                          : BIO_reset(input) > 0 && add_bundle(trust, input, is_pem);
    X509_free(certificate);
    BIO_free(input);
    ERR_clear_error();
    return ok;
}

/* RFC 5280 section 4.2.2.1. An https address would itself need verifying, so browsers pass over it too. */
static void add_issuer_url(struct buf *out, X509 *certificate)
{
    AUTHORITY_INFO_ACCESS *places = X509_get_ext_d2i(certificate, NID_info_access, NULL, NULL);
    for (int i = 0; i < sk_ACCESS_DESCRIPTION_num(places) && !out->len; i++) {
        const ACCESS_DESCRIPTION *place = sk_ACCESS_DESCRIPTION_value(places, i);
        if (OBJ_obj2nid(place->method) != NID_ad_ca_issuers || place->location->type != GEN_URI)
            continue;
        const ASN1_STRING *text = place->location->d.uniformResourceIdentifier;
        str url = {(const char *)ASN1_STRING_get0_data(text), (size_t)ASN1_STRING_length(text)};
        if (str_starts_nocase(url, S("http://")))
            buf_add(out, url);
    }
    AUTHORITY_INFO_ACCESS_free(places);
}

int trust_verify(struct trust *trust, X509_STORE_CTX *context, struct buf *missing)
{
    for (int i = 0; i < sk_X509_INFO_num(trust->authorities); i++) {
        X509 *authority = sk_X509_INFO_value(trust->authorities, i)->x509;
        if (authority)
            X509_STORE_add_cert(X509_STORE_CTX_get0_store(context), authority);
    }
    STACK_OF(X509) *sent = X509_STORE_CTX_get0_untrusted(context), *all = mem_checked(sk_X509_new_null());
    X509_add_certs(all, sent, X509_ADD_FLAG_DEFAULT);
    X509_add_certs(all, trust->intermediates, X509_ADD_FLAG_DEFAULT);
    X509_STORE_CTX_set0_untrusted(context, all);
    int result = X509_verify_cert(context);
    X509_STORE_CTX_set0_untrusted(context, sent);
    sk_X509_free(all);
    if (result <= 0 && X509_STORE_CTX_get_error(context) == X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY)
        add_issuer_url(missing, X509_STORE_CTX_get_current_cert(context));
    return result;
}

void trust_release(struct trust *trust)
{
    sk_X509_INFO_pop_free(trust->authorities, X509_INFO_free);
    sk_X509_pop_free(trust->intermediates, X509_free);
}
