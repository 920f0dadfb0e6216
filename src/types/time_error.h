/*
 * time_error.h
 *		The error for a time that a format cannot hold.
 */
#ifndef KSID_TIME_ERROR_H
#define KSID_TIME_ERROR_H

#include "core/format.h"

extern char *time_to_cstring(IdTime time);
extern void report_time_out_of_range(const IdFormat *format, IdTime time) __attribute__((noreturn));

static inline uint64
stamp_or_error(const IdFormat *format, IdTime time)
{
	uint64_t stamp;

	if (unlikely(!format_stamp_at(format, time, &stamp)))
		report_time_out_of_range(format, time);
	return stamp;
}

#endif /* KSID_TIME_ERROR_H */
