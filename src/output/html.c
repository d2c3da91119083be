#include "output/html.h"

#include <inttypes.h>

#include "base/log.h"

static const char *const style[] = {
    (":root{color-scheme:light dark;--page:#f6f6f3;--card:#fff;--text:#1c2127;--faint:#5f6873;--line:#e2e3df;"
     "--accent:#2358c7;--good:#19774a;--warn:#996000;--bad:#c1302f}"),
    ("@media(prefers-color-scheme:dark){:root{--page:#121519;--card:#1b1f25;--text:#e5e8ec;--faint:#99a2ad;"
     "--line:#2d333c;--accent:#83adff;--good:#5fcf98;--warn:#e9b55a;--bad:#ff8b85}}"),
    "*{box-sizing:border-box}",
    "body{margin:0;background:var(--page);color:var(--text);font:15px/1.5 system-ui,sans-serif}",
    "main{max-width:62rem;margin:auto;padding:3rem 1.25rem;overflow-wrap:anywhere}",
    "a{color:var(--accent);text-decoration:none}a:hover{text-decoration:underline}",
    "h1{margin:0;font-size:2rem;line-height:1.25;letter-spacing:-.02em}",
    "h2{margin:2.5rem 0 .15rem;font-size:1.15rem}",
    "p{margin:0 0 .8rem;color:var(--faint)}",
    "code,li,td{font:13px/1.6 ui-monospace,monospace}",
    ".kind{margin:0;font-size:.75rem;font-weight:600;letter-spacing:.08em;text-transform:uppercase}",
    ".good{color:var(--good)}.warn{color:var(--warn)}.bad{color:var(--bad)}.faint{color:var(--faint)}",
    ".card,.tiles>a{background:var(--card);border:1px solid var(--line);border-radius:10px;overflow:hidden}",
    (".tiles{display:grid;grid-template-columns:repeat(auto-fit,minmax(7.5rem,1fr));gap:.75rem;margin:1.5rem "
     "0}"),
    ".tiles>a{padding:.8rem 1rem;color:var(--faint)}",
    ".tiles>a[href]:hover{border-color:var(--accent);text-decoration:none}",
    ".tiles b{display:block;font-size:1.6rem;line-height:1.3}.plain{color:var(--text)}",
    ".gap{display:flex;gap:1rem;padding:.8rem 1rem}.gap>b{flex:none;min-width:3rem;text-align:right}",
    ".gap p{margin:0}.gap>div>code:first-child{font-weight:600}",
    ".options{display:inline-block;margin-top:.3rem;padding:.1rem .4rem;border-radius:5px}",
    ".options{background:var(--page);user-select:all}",
    ".gap+.gap,table+details,details+details,tr+tr,.way+.way{border-top:1px solid var(--line)}",
    "summary{display:flex;gap:.7rem;align-items:baseline;padding:.65rem 1rem;cursor:pointer}",
    "summary::before{content:'\\203A';flex:none;color:var(--faint)}",
    "details[open]>summary::before{transform:rotate(90deg)}",
    "summary span{flex:1}summary b,summary small{flex:none;min-width:4rem;text-align:right}",
    "summary small{color:var(--faint)}",
    "ul{margin:0;padding:0 1rem .8rem 2.1rem;list-style:none}td ul{padding:0}",
    "table{width:100%;border-collapse:collapse;table-layout:fixed}",
    "th,td{padding:.55rem 1rem;text-align:left;vertical-align:top}",
    "th{color:var(--faint);font-size:.8rem;font-weight:600}th:first-child{width:5rem}",
    ".routes th{width:5.5rem}.routes th:last-child{width:auto}.routes td{padding:.4rem 1rem}",
    ".routes tr>:nth-child(2),.routes tr>:nth-child(3){padding-left:0;text-align:right}",
    ".routes summary{padding:0;color:var(--faint);font-family:system-ui,sans-serif}",
    ".way{display:block;padding:.9rem 1rem;font-weight:600}",
    ".way small{display:block;color:var(--faint);font-weight:400}",
    "a.way:hover{background:var(--page);text-decoration:none}",
    "svg{display:block;width:100%}svg text{fill:var(--faint);font-size:12px}",
    ".grid{stroke:var(--line)}.area{fill:var(--accent);opacity:.12}",
    ".curve{fill:none;stroke:var(--accent);stroke-width:2;stroke-linejoin:round}",
    ".login{stroke:var(--warn);fill:var(--warn)}.login line{stroke-dasharray:3 4}",
    "footer{margin-top:3rem;color:var(--faint);font-size:.85rem}",
};

void html_begin(struct buf *out, const char *kind, str site)
{
    buf_add(out, S("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" "
                   "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n<title>"));
    html_add_text(out, site);
    buf_printf(out, ": %s</title>\n<style>\n", kind);
    for (size_t i = 0; i < COUNT_OF(style); i++)
        buf_printf(out, "%s\n", style[i]);
    buf_printf(out, "</style>\n<main>\n<p class=\"kind\">%s</p>\n<h1>", kind);
    html_add_text(out, site);
    buf_add(out, S("</h1>\n"));
}

void html_end(struct buf *out)
{
    buf_add(out,
            S("<footer>Made by hallpass " HALLPASS_VERSION ". <code>hallpass list</code>, given this folder, "
              "prints every URL with its state and reason.</footer>\n</main>\n</html>\n"));
}

void html_add_text(struct buf *out, str text)
{
    struct buf harmless = {0};
    log_make_harmless(&harmless, text);
    for (size_t i = 0; i < harmless.len; i++) {
        char byte = harmless.data[i];
        if (byte == '&' || byte == '<' || byte == '>' || byte == '"' || byte == '\'')
            buf_printf(out, "&#%d;", byte);
        else
            buf_add_char(out, byte);
    }
    buf_release(&harmless);
}

void html_add_duration(struct buf *out, double seconds)
{
    if (seconds < 60) {
        buf_printf(out, seconds < 0.001 ? "%.0f s" : "%.2g s", seconds);
        return;
    }
    bool has_hours = seconds >= 3600;
    uint64_t parts = (uint64_t)(has_hours ? seconds / 60 : seconds);
    buf_printf(out, "%" PRIu64 " %s", parts / 60, has_hours ? "h" : "min");
    if (parts % 60)
        buf_printf(out, " %" PRIu64 " %s", parts % 60, has_hours ? "min" : "s");
}
