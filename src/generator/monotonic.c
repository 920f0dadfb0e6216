/*
 * monotonic.c
 *		The ULID specification's monotonic mode, server-wide.
 *
 * The state is a whole ULID, too wide for an atomic, so a spinlock guards it.
 */
#include "postgres.h"

#include "generator/entropy.h"
#include "generator/monotonic.h"
#include "generator/ordered.h"
#include "settings.h"

Monotonic
monotonic_next(void)
{
	SharedState *shared = shared_state();
	int64 suspect_ms = PG_INT64_MIN;
	uint16 high;
	Monotonic fresh;

	/* Draw the random bits now, as that can raise an error and must not under the spinlock. */
	entropy_fill(&high, sizeof(high));
	fresh.high = high;
	fresh.low = entropy_word();

	for (;;)
	{
		Monotonic result;
		int64 last_ms;
		bool stepped_back;
		bool advanced = false;

		fresh.unix_ms = id_time_to_unix_ms(GetCurrentTimestamp());

		/*
		 * This ID can be anywhere in its millisecond, even below an earlier ID of
		 * ulid_generate().  So a floor within the same millisecond is not enough.
		 */
		if (unlikely(!hold_covers(GENERATOR_ULID, ID_TIME_FROM_UNIX_MS(fresh.unix_ms) - 1)))
			hold_lower(GENERATOR_ULID, (Position){ID_TIME_FROM_UNIX_MS(fresh.unix_ms - 1), 0});

		SpinLockAcquire(&shared->monotonic_lock);
		last_ms = shared->monotonic.unix_ms;
		stepped_back = last_ms - fresh.unix_ms > setting_max_clock_drift;
		if (!stepped_back)
			advanced = monotonic_advance(&shared->monotonic, &fresh);
		else if (last_ms == suspect_ms)
			shared->monotonic = fresh;
		result = shared->monotonic;
		SpinLockRelease(&shared->monotonic_lock);

		if (advanced)
			return result;
		if (!stepped_back)
			ereport(ERROR,
					errcode(ERRCODE_SEQUENCE_GENERATOR_LIMIT_EXCEEDED),
					errmsg("monotonic ULID overflowed within one millisecond"),
					errhint("Try again."));
		if (last_ms == suspect_ms)
		{
			log_clock_step("monotonic ulid", (last_ms - fresh.unix_ms) * US_PER_MS);
			return result;
		}

		/*
		 * We read the clock before the state, so we may merely have been descheduled
		 * in between.  Go back only if a second reading finds the same lead.
		 */
		suspect_ms = last_ms;
	}
}
