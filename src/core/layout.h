/*
 * layout.h
 *		Snowflake layouts.
 */
#ifndef KSID_LAYOUT_H
#define KSID_LAYOUT_H

#include "core/format.h"

/* Stored and sent as: epoch (8 bytes), tick (2), three widths and the order. */
#define LAYOUT_WIDTH 14

/* Longer text is refused unread.  Canonical text is under half of this. */
#define LAYOUT_MAX_TEXT_LEN 200

/* Node and sequence are SQL integers. */
#define LAYOUT_MAX_FIELD_BITS 31

/* Positions in the fields of a Snowflake's IdFormat. */
#define SNOWFLAKE_NODE 0
#define SNOWFLAKE_SEQUENCE 1

typedef struct Layout
{
	int64_t epoch_ms; /* Unix time */
	int tick_ms;
	int time_bits;
	int node_bits;
	int sequence_bits;
	bool sequence_first; /* above the node; false unless both have bits */
} Layout;

typedef struct LayoutPreset
{
	const char *name;
	Layout layout;
} LayoutPreset;

/* layout.c */
extern const LayoutPreset layout_presets[]; /* the default first, a NULL name last */

extern const char *layout_check(const Layout *layout);
extern void layout_pack(const Layout *layout, uint8_t *bytes);
extern void layout_unpack(const uint8_t *bytes, Layout *layout);
extern void layout_to_format(const Layout *layout, IdFormat *format);

/* layout_text.c */
extern const char *layout_parse(const char *text, size_t len, Layout *layout, size_t *offset);
extern void layout_print(const Layout *layout, char text[LAYOUT_MAX_TEXT_LEN]);

#endif /* KSID_LAYOUT_H */
