hallpass_module(auth USES model PACKAGES krb5-gssapi krb5 jansson)
