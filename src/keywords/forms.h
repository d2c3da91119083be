/* The words of forms, logins and secrets, which forms.def lists. Pure. */
#pragma once

#include "base/buf.h"
#include "url/url.h"

enum form_words {
    WORDS_LOGIN,
    WORDS_RETURNING,
    WORDS_NEWCOMER,
    WORDS_SIGN_UP,
    WORDS_INSTALLER,
    WORDS_RECOVERY,
    WORDS_OTHER_PURPOSE,
    WORDS_SAVING,
    WORDS_ASIDE,
    WORDS_AGREEING,
    WORDS_REFUSING,
    WORDS_PROVIDER,
    WORDS_USER,
    WORDS_MAIL,
    WORDS_REALM,
    WORDS_SEARCH,
    WORDS_TRAP,
    WORDS_CAPTCHA,
    WORDS_PASSWORD,
    WORDS_NEW_PASSWORD,
    WORDS_REMEMBER,
    WORDS_PROFILE,
    WORDS_CONSENT,
    WORDS_CODE,
    WORDS_MAYBE_CODE,
    WORDS_WHOLE_CODE,
    WORDS_SPARE_CODE,
    WORDS_VERIFYING,
    WORDS_CODE_SETTINGS,
    WORDS_LOGOUT,
    WORDS_NEEDS_BROWSER,
    WORDS_NOTICE,
    WORDS_WAITING,
    WORDS_NEXT_PAGE,
    WORDS_MORE,
    WORDS_BACK,
    WORDS_MAKES_FILE,
    WORDS_CONJUNCTION,
    WORDS_AMOUNT,
    WORDS_TIME_UNIT,
    WORDS_SPLASH,
    WORDS_MOUNT_POINT,
    WORDS_FILE,
    WORDS_TOKEN_RENEWAL,
    WORDS_STAYING,
    WORDS_GRANTING,
    WORDS_YES,
    WORDS_NO,
    WORDS_USER_NAME,
    WORDS_SEARCH_NAME,
    WORDS_PRESSED_BUTTON,
    WORDS_HAND_OFF_FIELD,
    WORDS_OAUTH_STATE,
    WORDS_OAUTH_GRANT,
    WORDS_PROVIDER_PARAMETER,
    WORDS_PROVIDER_SEGMENT,
    WORDS_DOCUMENT_EXTENSION,
    WORDS_ACCOUNT_FOLDER,
    WORDS_PROTOCOL_FIELD,
    WORDS_TICKET_PARAMETER,
    WORDS_ENDPOINT_NAME,
    WORDS_ENDPOINT_FOLDER,
    WORDS_SESSION_ID,
    WORDS_SESSION_ENDING,
    WORDS_KEY_ENDING,
    WORDS_PASSWORD_PART,
    WORDS_LOGIN_PART,
    WORDS_NOT_LOGIN,
    WORDS_HISTORY,
    WORDS_FEED_FORMAT,
    WORDS_FEED_FOLDER,
    WORDS_KEY_LABEL,
    WORDS_TRACKING,
    WORDS_TRACKING_START,
    WORDS_SIGNATURE,
    WORDS_WITH_SIGNATURE,
    FORM_WORDS_COUNT
};

/* Whether one of the list's words stands in the UTF-8 `text`, in any case. */
bool text_mentions(str text, enum form_words list);
/* For the lists of whole names. */
bool name_is_among(str name, enum form_words list);
/* Whether `match` holds for `text` and one of the list's words, taken literally. */
bool text_matches(str text, enum form_words list, bool (*match)(str text, str word));

/* Appends, for scripts, a regular expression that finds the list's words in text whose words stand apart. */
void form_words_pattern(struct buf *pattern, enum form_words list);

/* Whether it is a login page, or a stop on the way through a single sign-on. */
bool url_is_part_of_login(const struct url *url);
