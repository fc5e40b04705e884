// SPDX-License-Identifier: GPL-2.0-only
/* A flame graph in one SVG file: a picture as it is, and zoomable where scripts run. */
#include <inttypes.h>

#include "report.h"

#define WIDTH		    1200
#define MARGIN		    10
#define TOP		    56
#define BOTTOM		    30
#define ROW_HEIGHT	    18
#define PERCENT_LIMIT_GRAPH 0.01
#define PERCENT_LABEL	    1.5 /* narrower boxes have no room for a name */

__asm__(".pushsection .rodata\n"
	"flamegraph_script: .incbin \"tools/pmcctl/profile/flamegraph.js\"\n"
	".byte 0\n"
	".popsection");
extern const char flamegraph_script[] __attribute__((visibility("hidden")));

static const char style[] =
	"text { font: 12px sans-serif; fill: #1b1b1b }\n"
	"#heading { font-size: 16px; font-weight: bold }\n"
	"#summary, #details { fill: #555 }\n"
	".control { display: none; cursor: pointer; fill: #0b57d0; text-anchor: end }\n"
	"#boxes svg { cursor: pointer }\n"
	"#boxes rect { stroke: #fff; stroke-width: 1 }\n"
	"#boxes svg:hover rect { stroke: #000; stroke-width: 2 }\n"
	"#boxes .narrow rect { stroke-width: 0 }\n"
	"#boxes .narrow text, #boxes .hidden { display: none }\n"
	"#boxes .below { opacity: 0.55 }\n"
	"#boxes .match rect { fill: #d98cf5 }\n";

struct graph {
	FILE *out;
	uint64_t weight;
	double percent_min;
	int depth;
};

/* XML 1.0 has no way to write controls, U+FFFE or U+FFFF. */
static void write_escaped(const char *text, FILE *out)
{
	g_autofree char *escaped = NULL;
	GString *plain = g_string_new(NULL);

	for (; *text; text = g_utf8_next_char(text)) {
		gunichar c = g_utf8_get_char(text);

		g_string_append_unichar(plain, g_unichar_iscntrl(c) || (c | 1) == 0xffff ? '?' : c);
	}
	escaped = g_markup_escape_text(plain->str, -1);
	fputs(escaped, out);
	g_string_free(plain, true);
}

static bool is_drawn(const struct graph *graph, const struct node *node)
{
	return percent(node->total.weight, graph->weight) >= graph->percent_min;
}

static int depth_below(const struct graph *graph, const struct node *node)
{
	int deepest = 0;

	for (const GList *child = node->children; child; child = child->next) {
		int depth = is_drawn(graph, child->data) ? 1 + depth_below(graph, child->data) : 0;

		deepest = MAX(deepest, depth);
	}
	return deepest;
}

/* The kind of code gives the hue; the name varies it, the same way in every graph. */
static void write_color(const struct function *function, FILE *out)
{
	const enum module_kind kind = function ? function->module->kind : MODULE_NONE;
	const guint shade = function ? (g_str_hash(function->name) * 2654435761U) >> 16 : 0;
	int hue = 12, saturation = 90;

	if (kind == MODULE_KERNEL || kind == MODULE_KERNEL_MODULE) {
		hue = 190;
		saturation = 65;
	} else if (kind == MODULE_JIT) {
		hue = 90;
		saturation = 55;
	} else if (kind == MODULE_NONE) {
		saturation = 0;
	}
	fprintf(out, "hsl(%u,%d%%,%u%%)", hue + shade % 36, saturation, 66 + shade / 36 % 12);
}

/* Each box is an svg element of its own, which clips its label at any zoom. */
static void write_box(const struct graph *graph, const struct node *node, uint64_t left, int depth)
{
	const char *label = node->function ? function_label(node->function) : "all";
	const double width = percent(node->total.weight, graph->weight);
	FILE *out = graph->out;

	fprintf(out, "<svg x=\"%.6f%%\" y=\"%d\" width=\"%.6f%%\" height=\"%d\"%s><title>",
		percent(left, graph->weight), (graph->depth - depth) * ROW_HEIGHT, width,
		ROW_HEIGHT, width < PERCENT_LABEL ? " class=\"narrow\"" : "");
	write_escaped(label, out);
	fprintf(out, " (%.2f%%, %" PRIu64 " samples", width, node->total.samples);
	if (node->function && node->function->module->kind != MODULE_NONE) {
		fputs(", ", out);
		write_escaped(node->function->module->name, out);
	}
	fputs(")</title><rect width=\"100%\" height=\"100%\" fill=\"", out);
	write_color(node->function, out);
	fputs("\"/><text x=\"4\" y=\"13\">", out);
	write_escaped(label, out);
	fputs("</text></svg>\n", out);
}

static void write_boxes(const struct graph *graph, const struct node *node, uint64_t left,
			int depth)
{
	write_box(graph, node, left, depth);
	for (const GList *child = node->children; child; child = child->next) {
		const struct node *callee = child->data;

		if (is_drawn(graph, callee))
			write_boxes(graph, callee, left, depth + 1);
		left += callee->total.weight;
	}
}

static void write_top(const struct report *report, const struct event *event, int height, FILE *out)
{
	g_autofree char *summary = report_summary(report, event);

	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n"
		"<style>\n%s</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
		"<text id=\"heading\" x=\"1%%\" y=\"24\">Flame graph</text>\n"
		"<text id=\"summary\" x=\"1%%\" y=\"42\">",
		WIDTH, height, WIDTH, height, style);
	write_escaped(summary, out);
	fprintf(out,
		"</text>\n"
		"<text id=\"search\" class=\"control\" x=\"99%%\" y=\"%1$d\">Search</text>\n"
		"<text id=\"reset\" class=\"control\" x=\"99%%\" dx=\"-60\" y=\"%1$d\">Reset zoom</text>\n"
		"<text id=\"details\" x=\"1%%\" y=\"%1$d\"></text>\n",
		height - MARGIN);
}

void write_flamegraph(const struct report *report, FILE *out)
{
	const struct event *event = report->events->pdata[0];
	struct graph graph = { .out = out, .weight = event->tally.weight };
	struct tree *tree = tree_of_stacks(event);

	graph.percent_min = report_limit(report, PERCENT_LIMIT_GRAPH);
	graph.depth = depth_below(&graph, &tree->root);
	write_top(report, event, TOP + (graph.depth + 1) * ROW_HEIGHT + BOTTOM, out);
	fprintf(out, "<svg id=\"boxes\" x=\"1%%\" y=\"%d\" width=\"98%%\">\n", TOP);
	write_boxes(&graph, &tree->root, 0, 0);
	fprintf(out, "</svg>\n<script><![CDATA[\n%s]]></script>\n</svg>\n", flamegraph_script);
	tree_free(tree);
}
