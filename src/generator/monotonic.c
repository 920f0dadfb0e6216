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

#define CARRY_LEAD_MS (ORDERED_CARRY_LEAD_US / US_PER_MS)

/* "tick" is the start of a millisecond.  The result is in that or a later one. */
Monotonic
monotonic_next(IdTime tick)
{
	SharedState *shared = shared_state();
	Monotonic fresh = {.unix_ms = id_time_to_unix_ms(tick)};
	int64 suspect_ms = PG_INT64_MIN;
	int64 now_ms = fresh.unix_ms;
	uint16 high;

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

		SpinLockAcquire(&shared->monotonic_lock);
		last_ms = shared->monotonic.unix_ms;
		stepped_back = last_ms - now_ms > Max(setting_max_clock_drift, CARRY_LEAD_MS);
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
			log_clock_step("monotonic ulid", (last_ms - now_ms) * US_PER_MS);
			return result;
		}

		/*
		 * Our time is from before we read the state, so we may merely have been
		 * descheduled in between.  Go back only if the clock now shows the same lead.
		 */
		suspect_ms = last_ms;
		now_ms = Max(fresh.unix_ms, id_time_to_unix_ms(GetCurrentTimestamp()));
	}
}
