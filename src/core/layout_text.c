/*
 * layout_text.c
 *		The text form of a Snowflake layout.
 *
 *		twitter
 *		twitter epoch=2020-01-01
 *		epoch=1409529600000 tick=10ms time=39 sequence=8 node=16
 */
#include <stdio.h>

#include "core/layout.h"
#include "core/scanner.h"

typedef enum Key
{
	KEY_EPOCH,
	KEY_TICK,
	KEY_TIME,
	KEY_NODE,
	KEY_SEQUENCE,
	KEY_UNKNOWN
} Key;

static const char *const key_words[KEY_UNKNOWN] = {"epoch=", "tick=", "time=", "node=",
												   "sequence="};

static bool
scan_preset(Scanner *s, Layout *layout)
{
	for (const LayoutPreset *preset = layout_presets; preset->name; preset++)
	{
		Scanner ahead = *s;

		if (scan_word(&ahead, preset->name) && scan_at_word_end(&ahead))
		{
			*s = ahead;
			*layout = preset->layout;
			return true;
		}
	}
	return false;
}

static Key
scan_key(Scanner *s)
{
	Key key = KEY_EPOCH;

	while (key < KEY_UNKNOWN && !scan_word(s, key_words[key]))
		key++;
	return key;
}

static const char *
scan_value(Scanner *s, Key key, Layout *layout)
{
	int64_t number;

	if (key == KEY_EPOCH)
	{
		if (!scan_epoch(s, &layout->epoch_ms) || !scan_at_word_end(s))
			return "the epoch must be Unix milliseconds, or an ISO date or time";
		return NULL;
	}
	if (key == KEY_TICK)
	{
		bool has_number = scan_number(s, 1, 4, &number);
		bool seconds = scan_word(s, "s");

		if (!has_number || !(seconds || scan_word(s, "ms")) || !scan_at_word_end(s))
			return "the tick must be 1ms, 10ms or 1s";
		layout->tick_ms = (int) (seconds ? number * 1000 : number);
		return NULL;
	}

	if (!scan_number(s, 1, 4, &number) || !scan_at_word_end(s))
		return "the width of a field must be a number of bits";
	if (key == KEY_TIME)
		layout->time_bits = (int) number;
	else if (key == KEY_NODE)
	{
		layout->node_bits = (int) number;
		layout->sequence_first = number > 0 && layout->sequence_bits > 0;
	}
	else
		layout->sequence_bits = (int) number;
	return NULL;
}

/*
 * Returns NULL on success.  Otherwise returns a clause that names the fault,
 * and sets *offset to where it was found, or to len if it is in the whole.
 */
const char *
layout_parse(const char *text, size_t len, Layout *layout, size_t *offset)
{
	bool seen[KEY_UNKNOWN] = {false};
	size_t trimmed_len = len;
	const char *trimmed = text;
	Scanner s;
	bool preset;

	*offset = trim_space(&trimmed, &trimmed_len) + LAYOUT_MAX_TEXT_LEN;
	if (trimmed_len > LAYOUT_MAX_TEXT_LEN)
		return "the text is too long";

	s = (Scanner){trimmed, trimmed + trimmed_len};
	*layout = (Layout){.tick_ms = 1};
	preset = scan_preset(&s, layout);

	while (s.at < s.end)
	{
		const char *fault;
		Key key;

		while (is_ascii_space(*s.at))
			s.at++;
		*offset = (size_t) (s.at - text);

		key = scan_key(&s);
		if (key == KEY_UNKNOWN)
			return "there is no such preset or key";
		if (preset && key != KEY_EPOCH)
			return "only the epoch of a preset can be changed";
		if (seen[key])
			return "the key is given twice";
		if ((key == KEY_NODE || key == KEY_SEQUENCE) && !seen[KEY_TIME])
			return "time must be the first field";
		seen[key] = true;

		*offset = (size_t) (s.at - text);
		fault = scan_value(&s, key, layout);
		if (fault != NULL)
			return fault;
	}

	*offset = len;
	if (!preset && !seen[KEY_EPOCH])
		return "a preset or an epoch is required";
	return layout_check(layout);
}

static bool
same_but_for_epoch(const Layout *a, const Layout *b)
{
	return a->tick_ms == b->tick_ms && a->time_bits == b->time_bits &&
		   a->node_bits == b->node_bits && a->sequence_bits == b->sequence_bits &&
		   a->sequence_first == b->sequence_first;
}

/* Writes the one canonical spelling, with a terminator. */
void
layout_print(const Layout *layout, char text[LAYOUT_MAX_TEXT_LEN])
{
	long long epoch = layout->epoch_ms;
	bool seconds = layout->tick_ms == 1000;
	bool swap = layout->sequence_first;

	for (const LayoutPreset *preset = layout_presets; preset->name; preset++)
	{
		if (!same_but_for_epoch(layout, &preset->layout))
			continue;
		if (epoch == preset->layout.epoch_ms)
			snprintf(text, LAYOUT_MAX_TEXT_LEN, "%s", preset->name);
		else
			snprintf(text, LAYOUT_MAX_TEXT_LEN, "%s epoch=%lld", preset->name, epoch);
		return;
	}

	snprintf(text, LAYOUT_MAX_TEXT_LEN, "epoch=%lld tick=%d%s time=%d %s%d %s%d", epoch,
			 seconds ? 1 : layout->tick_ms, seconds ? "s" : "ms", layout->time_bits,
			 key_words[swap ? KEY_SEQUENCE : KEY_NODE],
			 swap ? layout->sequence_bits : layout->node_bits,
			 key_words[swap ? KEY_NODE : KEY_SEQUENCE],
			 swap ? layout->node_bits : layout->sequence_bits);
}
