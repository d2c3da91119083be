#include "documents/documents.h"

#include "documents/readers_private.h"
#include "extract/extract.h"
#include "model/media.h"

enum {
    SNIFF_SIZE = 16 << 10,
    MAX_PDF_PREAMBLE = 1024,
    MAX_FILE_SIZE = 256 << 20, /* of the kinds that are read in part, or by a tool */
};

/* --- Sniffing. --- */

static str type_of(const struct file *file)
{
    str type = media_essence(file->content_type);
    return media_type_is_generic(type) ? S("") : type;
}

static str extension_of(const struct file *file)
{
    return file->name.len ? media_extension_of_name(file->name) : url_extension(file->url);
}

static bool is_called_document(const struct file *file)
{
    str type = type_of(file);
    return media_type_is_document(type.len ? type : media_passive_type_of_extension(extension_of(file)));
}

static bool is_text(str start)
{
    for (size_t i = 0; i < start.len; i++)
        if ((uint8_t)start.ptr[i] < ' ' && !ascii_is_space(start.ptr[i]) && start.ptr[i] != '\x1B')
            return false;
    return true;
}

static enum file_kind kind_of_signature(str start)
{
    str opening = str_trim(str_without_bom(str_head(start, MAX_PDF_PREAMBLE)));
    if (str_starts(opening, S("%PDF-")))
        return FILE_PDF;
    if (str_starts(start, S("PK\3\4")))
        return FILE_ZIP;
    if (str_starts(start, S("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1")))
        return FILE_COMPOUND;
    return str_starts(opening, S("{\\rtf")) ? FILE_RTF : FILE_OTHER;
}

/* Mail and CSV have no signature, so a type that fits the bytes as well is believed. */
static enum file_kind kind_of_text(const struct file *file, str start)
{
    str type = type_of(file), extension = extension_of(file);
    bool is_plain = str_eq_nocase(type, S("text/plain"));
    bool is_vague = !type.len || is_called_document(file);
    bool is_markup = str_starts(str_trim(str_without_bom(start)), S("<"));
    if (str_is_one_of(type, "message/rfc822 multipart/related") ||
        (looks_like_mail(start) && (!is_plain || str_find_nocase(start, S("\nMIME-Version:")) != STR_NONE ||
                                    str_eq_nocase(extension, S("eml")))))
        return FILE_MAIL;
    if (is_markup)
        return is_called_document(file) && str_find_nocase(start, S("<html")) != STR_NONE ? FILE_HTML
                                                                                          : FILE_OTHER;
    if (str_is_one_of(type, "text/csv application/csv text/x-csv text/tab-separated-values") ||
        (str_is_one_of(extension, "csv tsv") && !media_type_is_html(type)))
        return FILE_CSV;
    bool has_other_name = !type.len && !is_called_document(file) && media_is_extension(extension);
    return is_vague && !has_other_name && is_text(start) && csv_delimiter(start) ? FILE_CSV : FILE_OTHER;
}

static enum file_kind kind_of(const struct file *file, str start)
{
    enum file_kind kind = kind_of_signature(start);
    if (!kind)
        kind = kind_of_text(file, start);
    if (kind || !is_called_document(file))
        return kind;
    return str_find(str_head(start, MAX_PDF_PREAMBLE), S("%PDF-")) != STR_NONE ? FILE_PDF : FILE_UNKNOWN;
}

enum file_kind documents_sniff(const struct file *file)
{
    struct body view;
    if (!file->body->size || !body_open_view(file->body, &view))
        return FILE_OTHER;
    enum file_kind kind = kind_of(file, str_head(buf_str(&view.memory), SNIFF_SIZE));
    body_close_view(file->body, &view);
    return kind;
}

bool documents_may_convert(str content_type, uint64_t size)
{
    str type = media_essence(content_type), subtype = type;
    return size <= MAX_FILE_SIZE && !str_is_one_of(str_next(&subtype, '/'), "image audio video font") &&
           !str_is_one_of(subtype, "css javascript x-javascript json");
}

/* --- Converting. --- */

static void read_file(struct draft *draft, const struct file *file, enum file_kind kind,
                      const struct body *view)
{
    str bytes = buf_str(&view->memory);
    switch (kind) {
    case FILE_PDF:
        read_pdf(draft, view);
        break;
    case FILE_ZIP:
        read_archive(draft, view);
        break;
    case FILE_COMPOUND:
        read_compound(draft, view);
        break;
    case FILE_RTF:
        read_rtf(draft, bytes);
        break;
    case FILE_MAIL:
        read_mail(draft, bytes);
        break;
    case FILE_CSV:
        read_csv(draft, file->content_type, bytes);
        break;
    case FILE_HTML:
        draft_page(draft, S("text/html"), bytes);
        break;
    case FILE_UNKNOWN:
    case FILE_OTHER:
        draft->conversion.result = CONVERSION_NONE;
        break;
    }
}

static void read_within_limits(struct draft *draft, const struct file *file, enum file_kind kind)
{
    bool is_container = kind == FILE_ZIP || kind == FILE_COMPOUND;
    struct body view;
    if (file->body->size > (is_container || kind == FILE_PDF ? MAX_FILE_SIZE : EXTRACT_SIZE_LIMIT)) {
        if (is_container && !is_called_document(file))
            draft->conversion.result = CONVERSION_NONE;
        draft_refuse(draft, "it is too large");
    } else if (body_open_view(file->body, &view)) {
        read_file(draft, file, kind, &view);
        body_close_view(file->body, &view);
    } else {
        draft_fail(draft, CONVERSION_INTERRUPTED, "its spooled copy could not be read");
    }
}

static const char *why_empty(const struct draft *draft, enum file_kind kind)
{
    if (draft->is_full)
        return "it is too large";
    return kind == FILE_PDF ? "it is a scan, or has only pictures" : "it is empty, or has only pictures";
}

struct conversion documents_convert(struct arena *arena, const struct file *file, enum file_kind kind,
                                    struct document *document)
{
    struct draft draft = {
        .arena = arena,
        .url = file->url,
        .conversion.result = CONVERSION_DONE,
        .room = EXTRACT_TEXT_LIMIT / (file->is_memory_limited ? EXTRACT_MEMORY_LIMITED_SHARE : 1),
    };
    struct document converted = {0};
    read_within_limits(&draft, file, kind);
    if (draft.conversion.result == CONVERSION_NONE && is_called_document(file)) {
        draft.conversion.result = CONVERSION_DONE;
        draft_refuse(&draft, "it is damaged, or in a format that is not read");
    }
    if (draft.is_full && file->is_memory_limited)
        draft.conversion = (struct conversion){.result = CONVERSION_NEEDS_MEMORY};
    if (draft.conversion.result == CONVERSION_DONE)
        draft_finish(&draft, &converted);
    if (!converted.text.markdown.len)
        draft_refuse(&draft, why_empty(&draft, kind));
    if (draft.conversion.result == CONVERSION_DONE)
        *document = converted;
    draft_release(&draft);
    return draft.conversion;
}
