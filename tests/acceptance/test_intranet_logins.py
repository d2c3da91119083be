"""Logins as common intranet products present them."""

import html
import secrets
from urllib.parse import quote

from lab.site import Response, redirect
from lab.webapp import (
    ACCOUNT, LOGOUT_LINK, OUTSIDE, PASSWORD, USER, Step, WebApp, assert_complete, document, hand_back_by_form,
)


def test_a_login_form_whose_button_is_a_postback_link_is_posted_with_that_event_target(hallpass, serve):
    controls = """<input type="hidden" name="__EVENTTARGET" value=""><input type="hidden" name="__EVENTARGUMENT">
        <input type="text" name="Entry$txtUser"><input type="password" name="Entry$txtPassword">
        <a href="javascript:__doPostBack('Entry$lnkForgot','')">Forgotten your password?</a>
        <a href="javascript:__doPostBack('Entry$lnkEnter','')">Log in</a>"""
    required = {"Entry$txtUser": USER, "Entry$txtPassword": PASSWORD, "__EVENTTARGET": "Entry$lnkEnter"}
    app = WebApp(serve, steps=[Step(controls, required)], csrf_field="__VIEWSTATE", login_path="/Login.aspx")
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert "Entry$lnkForgot" not in [request.form.get("__EVENTTARGET") for request in app.posts()]
    assert_complete(result)


def test_a_site_that_sends_strangers_to_its_login_by_script_is_logged_in_to(hallpass, serve):
    def by_script(app, request):
        return document(f"<!-- {OUTSIDE} --><script>top.location.href = '/login';</script>")

    app = WebApp(serve, anonymous=by_script)
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT))


def test_a_federation_form_without_a_submit_button_logs_in(hallpass, serve):
    token = f"<t:RequestSecurityTokenResponse>{secrets.token_hex(8)}</t:RequestSecurityTokenResponse>"

    def sign_in(request):
        required = {"UserName": USER, "Password": PASSWORD, "AuthMethod": "FormsAuthentication"}
        if required.items() <= request.form.items():
            return hand_back_by_form(app.url("/_trust/"), {"wa": "wsignin1.0", "wresult": token, "wctx": "/"})
        action = html.escape(request.target)
        return document(f"""<p>{OUTSIDE}</p><form method="post" id="loginForm" action="{action}">
            <input name="UserName" type="email"><input name="Password" type="password">
            <div style="display:none"><input type="checkbox" name="Kmsi" value="true"></div>
            <span role="button" onclick="document.forms.loginForm.submit()">Sign in</span>
            <input type="hidden" name="AuthMethod" value="FormsAuthentication"></form>
            <form id="options" method="post" action="{action}"><input type="hidden" name="AuthMethod"></form>""")

    provider = serve({"/adfs/ls/": sign_in}, host="127.0.0.2")
    app = WebApp(
        serve, login_path=None, public=("/_trust/",),
        anonymous=lambda app, request: redirect(provider.url("/adfs/ls/?wa=wsignin1.0&wtrealm=urn%3aportal")),
    )
    app.site.routes["/_trust/"] = lambda r: app.log_in() if r.form.get("wresult") == token else Response("", 403)
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT, "--trust", provider.origin))


def test_a_provider_with_a_storage_probe_and_an_attribute_release_page_logs_in(hallpass, serve):
    assertion, path = secrets.token_hex(16), "/idp/profile/SAML2/Redirect/SSO"
    screens = [
        """<input type="hidden" name="shib_idp_ls_supported"><input type="hidden" name="_eventId_proceed">
        <noscript><input type="submit" value="Continue"></noscript><script>document.forms[0].submit()</script>""",
        """<input name="j_username"><input type="password" name="j_password">
        <input type="checkbox" name="donotcache" value="1"><button name="_eventId_proceed">Login</button>""",
        """<input type="hidden" name="_shib_idp_consentIds" value="mail">
        <input type="radio" name="_shib_idp_consentOptions" value="_shib_idp_doNotRememberConsent">
        <input type="radio" name="_shib_idp_consentOptions" value="_shib_idp_rememberConsent" checked>
        <input type="submit" name="_eventId_AttributeReleaseRejected" value="Reject">
        <input type="submit" name="_eventId_proceed" value="Accept">""",
    ]

    def flow(request):
        step = int(request.query.get("execution", "e1s0")[-1])
        if request.method == "POST":
            typed = request.form.get("j_username"), request.form.get("j_password")
            if "_eventId_proceed" not in request.form or (step == 1 and typed != (USER, PASSWORD)):
                return Response(OUTSIDE, 400)
            if step == 2:
                return hand_back_by_form(app.url("/Shibboleth.sso/SAML2/POST"), {"SAMLResponse": assertion})
            return redirect(f"{path}?execution=e1s{step + 1}")
        form = f'<form method="post" action="{path}?execution=e1s{step}">{screens[step]}</form>'
        return document(f"<p>{OUTSIDE}</p>{form}")

    def consume(request):
        return app.log_in() if request.form.get("SAMLResponse") == assertion else Response(OUTSIDE, 403)

    provider = serve({path: flow}, host="127.0.0.2")
    app = WebApp(
        serve, login_path=None, public=("/Shibboleth.sso/SAML2/POST",),
        anonymous=lambda app, request: redirect(provider.url(f"{path}?SAMLRequest=fZJd")),
    )
    app.site.routes["/Shibboleth.sso/SAML2/POST"] = consume
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT, "--trust", provider.origin))


def test_a_sign_in_page_that_answers_for_a_document_is_never_stored_under_its_name(hallpass, serve):
    def in_place(app, request):
        return app.login_page(request, destination=quote(request.path))

    names = [f"/files/week{n}.pdf" for n in range(12)]
    app = WebApp(serve, {
        "/": document(LOGOUT_LINK + "".join(f'<a href="{name}">Slides</a>' for name in names)),
        **{name: Response(f"%PDF-1.4 bytes of {name}", content_type="application/pdf") for name in names},
    }, expired=in_place, pages_per_session=5)
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert result.missing(f"bytes of {name}" for name in names) == []
    assert not result.holds(OUTSIDE)
    assert result.code == 0
