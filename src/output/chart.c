#include "output/chart.h"

#include <inttypes.h>

#include "output/html.h"

enum {
    WIDTH = 950,
    HEIGHT = 250,
    LEFT = 76,
    RIGHT = WIDTH - 36,
    TOP = 24,
    BOTTOM = HEIGHT - 36,
    MAX_TICKS = 6,
    LOGIN_SPACING = 6, /* nearer logins share a marker */
};

struct chart {
    const struct progress_sample *samples;
    size_t count;
    double seconds, pages; /* at the ends of the axes */
};

static double x_of(const struct chart *chart, double seconds)
{
    return LEFT + (RIGHT - LEFT) * seconds / chart->seconds;
}

static double y_of(const struct chart *chart, uint64_t pages)
{
    return BOTTOM - (BOTTOM - TOP) * (double)pages / chart->pages;
}

/* 1, 2 or 5 times a power of ten. */
static uint64_t round_step(uint64_t range)
{
    uint64_t step = 1;
    for (unsigned turn = 0; range / step >= MAX_TICKS; turn++)
        step = turn % 3 == 1 ? step / 2 * 5 : step * 2;
    return step;
}

static double time_step(double seconds)
{
    double unit = seconds >= 3 * 3600 ? 3600 : seconds >= 3 * 60 ? 60 : 0.001;
    return unit * (double)round_step((uint64_t)(seconds / unit));
}

static void add_axes(struct buf *out, const struct chart *chart, uint64_t page_step)
{
    for (uint64_t pages = 0; (double)pages <= chart->pages; pages += page_step) {
        double y = y_of(chart, pages);
        buf_printf(out,
                   "<path class=\"grid\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">",
                   LEFT, y, RIGHT, LEFT - 10, y + 4);
        buf_add_count(out, pages);
        buf_add(out, S("</text>\n"));
    }
    double step = time_step(chart->seconds);
    for (int tick = 0; tick * step <= chart->seconds; tick++) {
        buf_printf(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">", x_of(chart, tick * step),
                   BOTTOM + 22);
        html_add_duration(out, tick * step);
        buf_add(out, S("</text>\n"));
    }
}

/* At most one point for each unit of width. */
static void add_points(struct buf *out, const struct chart *chart)
{
    double last_x = LEFT;
    buf_printf(out, "M%d %d", LEFT, BOTTOM);
    for (size_t i = 0; i < chart->count; i++) {
        double x = x_of(chart, chart->samples[i].seconds);
        if (x < last_x + 1 && i + 1 < chart->count)
            continue;
        buf_printf(out, "L%.1f %.1f", x, y_of(chart, chart->samples[i].pages));
        last_x = x;
    }
}

static void add_logins(struct buf *out, const struct chart *chart)
{
    uint64_t logins = 0;
    double last_x = 0;
    for (const struct progress_sample *sample = chart->samples; sample < chart->samples + chart->count;
         sample++) {
        double x = x_of(chart, sample->seconds);
        if (sample->logins > logins && x >= last_x + LOGIN_SPACING) {
            buf_printf(out, "<g class=\"login\"><title>Login %" PRIu64 ", by ", sample->logins);
            html_add_duration(out, sample->seconds);
            buf_printf(out,
                       "</title><line x1=\"%.1f\" x2=\"%.1f\" y1=\"%d\" y2=\"%d\"/>"
                       "<circle cx=\"%.1f\" cy=\"%d\" r=\"3.5\"/></g>\n",
                       x, x, TOP, BOTTOM, x, TOP);
            last_x = x;
        }
        logins = sample->logins;
    }
}

void chart_add(struct buf *out, const struct progress_sample *samples, size_t count)
{
    const struct progress_sample *last = &samples[count - 1];
    uint64_t page_step = round_step(last->pages);
    uint64_t top = MAX((last->pages + page_step - 1) / page_step, 1) * page_step;
    struct chart chart = {samples, count, MAX(last->seconds, 0.001), (double)top};
    buf_printf(out, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"Pages over time\">\n", WIDTH,
               HEIGHT);
    add_axes(out, &chart, page_step);
    buf_add(out, S("<path class=\"area\" d=\""));
    add_points(out, &chart);
    buf_printf(out, "V%dZ\"/>\n<path class=\"curve\" d=\"", BOTTOM);
    add_points(out, &chart);
    buf_add(out, S("\"/>\n"));
    add_logins(out, &chart);
    buf_add(out, S("</svg>\n"));
}
