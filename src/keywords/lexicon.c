#include "keywords/lexicon.h"

enum {
    LONGEST_WORD = 32
};

static const struct {
    unsigned senses;
    const char *words;
} ENTRIES[] = {
    {SENSE_COMMAND | SENSE_ERASING, "delete remove destroy erase"},
    {SENSE_COMMAND,
     "purge edit rollback revert undo undelete untrash watch unwatch subscribe unsubscribe unfollow "
     "unlike unstar unvote unlock unpublish unpin unflag unblock unban unassign unarchive unhide "
     "unmark unprotect unshare unbookmark unfavorite unfavourite unenroll unenrol approve unapprove "
     "disapprove reject revoke activate deactivate enable disable toggle upvote downvote reopen "
     "dismiss discard impersonate uninstall rename regenerate markpatrolled"},
    /*
     * German, French, Spanish, Portuguese, Italian, Dutch, the Nordic and Slavic languages, Hungarian,
     * Romanian, Turkish, Indonesian, Chinese, Japanese and Korean.
     */
    {SENSE_COMMAND | SENSE_ERASING, "löschen loeschen loschen entfernen supprimer effacer eliminar borrar "
                                    "excluir apagar deletar elimina cancella rimuovi verwijder verwijderen "
                                    "radera slet slett poista usuń usun smazat odstranit удалить Удалить "
                                    "видалити udalit törlés torles sterge hapus 删除 刪除 削除 삭제"},
    {SENSE_COMMAND, "bearbeiten abbestellen deaktivieren éditer editer desabonner "
                    "desactiver editar desactivar bewerk bewerken redigera rediger muokkaa "
                    "edytuj upravit редактировать düzenle duzenle 编辑 編輯 編集 편집"},
    {SENSE_VERB | SENSE_SWITCH,
     "del trash restore lock cancel vote like follow mark ban add move moveup movedown publish "
     "bookmark resend update save clear flush close accept decline suspend"},
    {SENSE_VERB,
     "rm reset wipe drop star pin flag deny confirm submit create join leave assign hide mute unmute "
     "send promote demote kill restart reboot shutdown abort terminate detach unlink protect favorite "
     "favourite set unset switch insert modify rebuild reindex withdraw acknowledge enroll enrol "
     "customize customise optimize optimise repair truncate compose "
     "sperren stornieren speichern modifier annuler valider ajouter cancelar modificar guardar aprobar "
     "remover modifica annulla wijzigen sil"},
    {SENSE_SWITCH, "skin"},
    {SENSE_HOMONYM,
     "archive block new empty complete finish done resolve claim copy clone duplicate merge run "
     "execute retry start stop pause resume sync refresh rate spam checkout checkin "
     "pay buy refund void expire snooze trigger deploy reserve grant kick up down increment decrement "
     "editor"},
    {SENSE_OBJECT,
     "id ids all selected account user users member profile avatar password token item items entry "
     "record row post posts blogpost comment comments reply message messages msg topic thread forum "
     "page pages space article node file files attachment image photo folder draft version revision "
     "issue ticket task todo order cart basket wishlist watchlist favorites favourites friend group "
     "project product event note tag label link cache session sessions notification notifications "
     "subscription read unread status lang language locale theme skin confirm plugin "
     "widget favorite favourite key"},
    {SENSE_OBJECT | SENSE_LIBRARY, "wiki blog news articles questions"},
    {SENSE_READING, "view show list get display browse search download print history log diff help"},
    {SENSE_LIBRARY, "docs doc documentation manual guide guides help faq kb howto tutorial tutorials "
                    "reference glossary "
                    "dictionary tag tags tagged category display"},
    {SENSE_SOURCE, "blob tree raw blame src commits browser"},
    {SENSE_REVISION, "main master trunk develop head branch commit"},
    {SENSE_SCRIPT, "php php3 php5 phtml asp aspx ashx axd jsp jspa jspx jsf do action cgi pl py cfm xhtml"},
    {SENSE_DISPATCH, "do action aktion accion actions act op operation cmd command task mode method func "
                     "function handler event sa a"},
    {SENSE_ROUTE, "r route q p page controller module"},
    {SENSE_VIEW, "view tab format output display layout"},
    {SENSE_SORTING, "o sort sortby sorting orderby ordering filters"},
    {SENSE_PAGING, "page p pg paged pageno pagenum start offset skip from after before cursor seite pagina"},
    {SENSE_DATE, "date day week month year calendar cal yr ym ymd datum jahr monat woche annee mois jour "
                 "fecha mes ano dia anno mese giorno"},
    {SENSE_SESSION, "s sid sess sessid session sessionid session_id jsessionid phpsessid aspsessionid cfid "
                    "cftoken oscsid zenid"},
    {SENSE_CURSOR, "page paging pagination next prev previous continue continuation resumption cursor skip "
                   "start after before sync scroll search"},
};

void lexicon_init(struct map *lexicon)
{
    for (size_t i = 0; i < COUNT_OF(ENTRIES); i++) {
        for (str rest = str_of(ENTRIES[i].words); rest.len;) {
            struct map_slot *slot = map_put(lexicon, str_next(&rest, ' '));
            if (!slot->value)
                slot->value = ARENA_NEW(&lexicon->keys, unsigned);
            *(unsigned *)slot->value |= ENTRIES[i].senses;
        }
    }
}

unsigned lexicon_senses(const struct map *lexicon, str word)
{
    char lower[LONGEST_WORD];
    if (!word.len || word.len > sizeof lower)
        return 0;
    for (size_t i = 0; i < word.len; i++)
        lower[i] = ascii_lower(word.ptr[i]);
    const unsigned *senses = map_get(lexicon, (str){lower, word.len});
    return senses ? *senses : 0;
}
