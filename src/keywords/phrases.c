#include "keywords/phrases.h"

#include <assert.h>
#include <pthread.h>
#include <unicase.h>
#include <unictype.h>
#include <uninorm.h>

#include "base/utf8.h"

static const char logout_phrases[] =
    "log out,log off,sign out,sign off,log me out,sign me out,end session,"
    "abmelden,abmeldung,ausloggen,uitloggen,afmelden,log uit,logga ut,logg ut,logg av,log ud,log af,"
    "kirjaudu ulos,logi välja,déconnexion,déconnecter,se déconnecter,me déconnecter,déconnectez-vous,"
    "fermer la session,cerrar sesión,cerrar la sesión,finalizar sesión,salir,desconectar,desconectarse,"
    "tanca la sessió,sair,terminar sessão,encerrar sessão,esci,disconnetti,disconnettiti,disconnessione,"
    "deconectare,wyloguj,wyloguj się,odhlásit,odhlásit se,odhlásit sa,odhlášení,odjava,odjavi se,"
    "kijelentkezés,atsijungti,izrakstīties,çıkış,çıkış yap,oturumu kapat,keluar,log keluar,đăng xuất,"
    "выйти,выход,выйти из системы,вийти,вихід,изход,одјава,αποσύνδεση,התנתק,התנתקות,تسجيل الخروج,خروج,"
    "लॉग आउट,साइन आउट,ออกจากระบบ,ログアウト,サインアウト,ログオフ,로그아웃,"
    "退出,退出登录,退出登錄,安全退出,登出,注销,註銷";

static const char login_phrases[] =
    "log in,log on,sign in,sign on,log me in,sign me in,"
    "anmelden,anmeldung,einloggen,inloggen,aanmelden,logga in,logg inn,logg på,log ind,"
    "kirjaudu,kirjaudu sisään,logi sisse,connexion,se connecter,me connecter,connectez-vous,s'identifier,"
    "identifiez-vous,ouvrir une session,iniciar sesión,inicia sesión,inicio de "
    "sesión,acceder,ingresar,entrar,"
    "identificarse,inicia la sessió,iniciar sessão,fazer login,acessar,accedi,entra,autentificare,conectare,"
    "zaloguj,zaloguj się,logowanie,přihlásit,přihlásit se,prihlásiť sa,přihlášení,prijava,prijavi se,"
    "bejelentkezés,belépés,prisijungti,pieslēgties,giriş,giriş yap,oturum aç,masuk,log masuk,đăng nhập,"
    "войти,вход,войти в систему,авторизация,увійти,вхід,пријава,σύνδεση,είσοδος,התחבר,התחברות,"
    "تسجيل الدخول,دخول,ورود,लॉग इन,साइन इन,เข้าสู่ระบบ,ログイン,サインイン,ログオン,로그인,登录,登錄,登入,登陆";

/* One of these may stand before a phrase, and one after: UserLogout, "Log in or register". */
static const char affixes[] =
    "user,users,member,members,customer,staff,admin,account,session,site,app,web,wp,do,auth,sso,saml,cas,"
    "single,secure,ajax,j spring security,action,page,form,servlet,handler,service,all,everywhere,now,here,"
    "please,or register,or sign up,bitte,jetzt,hier";

enum {
    MEANS_AFFIX = MEANS_LOGOUT + 1,
    NODE_BITS = 12,
    NODE_COUNT = 1 << NODE_BITS,
    ROOT = NODE_COUNT,
    TEXT_LIMIT = 80, /* bytes; nothing longer is a phrase */
};

/* A trie whose nodes lie in a hash table, under their parent and letter. Written once, then only read. */
static struct {
    uint32_t keys[NODE_COUNT];
    uint8_t meanings[NODE_COUNT];
    size_t count;
} trie;

static uint32_t fold_letter(uint32_t letter)
{
    enum {
        DOTLESS_I = 0x131,
        CJK_START = 0x2E80
    };
    if (letter > UINT16_MAX || !uc_is_alnum(letter))
        return 0;
    ucs4_t parts[UC_DECOMPOSITION_MAX_LENGTH];
    while (letter < CJK_START && uc_canonical_decomposition(letter, parts) > 0)
        letter = parts[0];
    return letter == DOTLESS_I ? 'i' : uc_tolower(letter);
}

/* The next letter or digit, in lower case and without its accents; 0 at the end. */
static inline uint32_t take_letter(str *rest)
{
    while (rest->len) {
        char c = rest->ptr[0];
        uint32_t letter;
        if (c & 0x80) {
            letter = fold_letter(utf8_next(rest));
        } else {
            letter = ascii_is_alnum(c) ? c | 0x20 : 0;
            *rest = str_skip(*rest, 1);
        }
        if (letter)
            return letter;
    }
    return 0;
}

static inline uint32_t key_of(uint32_t parent, uint32_t letter)
{
    return parent << 16 | letter;
}

/* Where `key` is, or would go. */
static inline uint32_t slot_of(uint32_t key)
{
    uint32_t slot = key * 0x9E3779B1U >> (32 - NODE_BITS);
    while (trie.keys[slot] && trie.keys[slot] != key)
        slot = (slot + 1) % NODE_COUNT;
    return slot;
}

static void add_phrases(const char *list, uint8_t meaning)
{
    for (str rest = str_of(list); rest.len;) {
        str phrase = str_next(&rest, ',');
        uint32_t node = ROOT;
        for (uint32_t letter; (letter = take_letter(&phrase));) {
            uint32_t key = key_of(node, letter);
            node = slot_of(key);
            trie.count += !trie.keys[node];
            trie.keys[node] = key;
        }
        assert(node != ROOT && trie.count < NODE_COUNT / 2);
        trie.meanings[node] = meaning;
    }
}

static void build_trie(void)
{
    add_phrases(logout_phrases, MEANS_LOGOUT);
    add_phrases(login_phrases, MEANS_LOGIN);
    add_phrases(affixes, MEANS_AFFIX);
}

/* Takes letters up to the end of the next phrase or affix below `*node`, and gives its meaning. */
static inline int take_phrase(str *rest, uint32_t *node)
{
    for (uint32_t letter; (letter = take_letter(rest));) {
        *node = slot_of(key_of(*node, letter));
        if (!trie.keys[*node])
            break;
        if (trie.meanings[*node])
            return trie.meanings[*node];
    }
    return MEANS_NOTHING;
}

static bool is_spent(str rest)
{
    return !take_letter(&rest);
}

static bool may_follow_phrase(str rest)
{
    if (is_spent(rest))
        return true;
    uint32_t node = ROOT;
    for (int meaning; (meaning = take_phrase(&rest, &node));)
        if (meaning == MEANS_AFFIX && is_spent(rest))
            return true;
    return false;
}

static enum meaning match(str rest, bool may_begin_with_affix)
{
    uint32_t node = ROOT;
    for (int meaning; (meaning = take_phrase(&rest, &node));) {
        if (meaning != MEANS_AFFIX && may_follow_phrase(rest))
            return meaning;
        if (meaning == MEANS_AFFIX && may_begin_with_affix && (meaning = match(rest, false)))
            return meaning;
    }
    return MEANS_NOTHING;
}

enum meaning phrase_meaning(str text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (text.len < 4 || text.len > TEXT_LIMIT)
        return MEANS_NOTHING;
    pthread_once(&once, build_trie);
    return match(text, true);
}
