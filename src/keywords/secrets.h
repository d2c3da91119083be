/* What the names of parameters, fields, cookies and variables say about their values being secret. Pure. */
#pragma once

#include "base/str.h"

/* jsessionid, PHPSESSID: its value never chooses a page. */
bool name_is_session_id(str name);
/* sid, session: on some sites it is a story's id, or a talk's. */
bool name_may_be_session_id(str name);
/* token, watchToken, access_token; but not a pagination cursor, such as pageToken. */
bool name_is_token(str name);
/* That, or any name of an anti-forgery token. */
bool name_is_form_token(str name);
/* key, auth, secret: in a feed's address, it stands for the login. */
bool name_is_key(str name);
bool name_is_password(str name);

/* Whether a cookie or an item of web storage is named for a login: MoodleSession, auth_tkt. */
bool name_means_login(str name);
/* Whether it is named for what the user has looked at: lastPage, recent_items. */
bool name_means_history(str name);
/* Whether it is named for the id of something other than a session: org_id, userUuid. */
bool name_means_record(str name);

/* Whether some word of a part of an address names a feed's format: tasks.atom, /rss/, format=ical. */
bool text_names_feed(str text);
/* Whether one names a place for feeds, which may as well be a list of pages: /feeds/, /calendar/. */
bool text_names_feeds_folder(str text);
/* Whether these words, before a random value, present it as a key: "Your API key is". */
bool text_announces_key(str text);
