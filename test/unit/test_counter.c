/*
 * test_counter.c
 *		The rules of the ordered, sequence and monotonic counters.
 */
#include "core/counter.h"
#include "harness.h"

#define NOW_MS INT64_C(1700000000000)
#define NOW ID_TIME_FROM_UNIX_MS(NOW_MS)
#define DRIFT_MS 10000
#define DRIFT_US (DRIFT_MS * US_PER_MS)

/* As ULID, KSUID, UUIDv6 and Simpleflake use them. */
static const OrderedShape ordered_shapes[] = {
	{US_PER_MS, 1 << 16, LOW_BITS(15)},
	{US_PER_SECOND, INT64_C(1) << 32, LOW_BITS(31)},
	{1, 10, 0},
	{US_PER_MS, 1 << 23, LOW_BITS(22)},
};

/* Before 2000 times are negative, and far ahead tick * span wraps. */
static const IdTime ordered_times[] = {NOW, 0, -NOW, 10000 * NOW};

static void
for_ordered_shapes(void (*check)(const OrderedShape *shape, IdTime now))
{
	for (size_t i = 0; i < LENGTH(ordered_shapes); i++)
	{
		for (size_t j = 0; j < LENGTH(ordered_times); j++)
			check(&ordered_shapes[i], ordered_times[j]);
	}
}

static void
check_usable(const OrderedShape *shape, uint64_t state, IdTime now, int64_t max_lead_us,
			 Position want)
{
	Position got;

	CHECK_EQ(ordered_judge(shape, state, now, max_lead_us, &got), ORDERED_USABLE);
	CHECK_EQ(got.time, want.time);
	CHECK_EQ(got.count, want.count);
}

static void
check_seed(const OrderedShape *shape, IdTime now)
{
	IdTime last_instant = now + shape->tick_us - 1;
	uint64_t state = ordered_seed(shape, last_instant, UINT64_MAX);
	Position position;

	check_usable(shape, state, now, 0, (Position){now, shape->seed_mask});
	check_usable(shape, state, last_instant, 0, (Position){now, shape->seed_mask});
	CHECK_EQ(ordered_judge(shape, state, last_instant + 1, DRIFT_US, &position), ORDERED_STALE);
}

/* Even with no drift allowed, a carry is no step of the clock. */
static void
check_carry(const OrderedShape *shape, IdTime now)
{
	uint64_t last = ordered_seed(shape, now, 0) + shape->span - 1;
	IdTime last_instant = now + shape->tick_us - 1;

	check_usable(shape, last, now, 0, (Position){now, shape->span - 1});
	check_usable(shape, last + 1, last_instant, 0, (Position){last_instant + 1, 0});
	check_usable(shape, last + 1, now, DRIFT_US, (Position){last_instant + 1, 0});
}

static void
check_rewind(const OrderedShape *shape, IdTime now)
{
	uint64_t state = ordered_seed(shape, now, 0) + 7;
	Position position;

	check_usable(shape, state, now - DRIFT_US, DRIFT_US, (Position){now, 7});
	CHECK_EQ(ordered_judge(shape, state, now - DRIFT_US - 1, DRIFT_US, &position),
			 ORDERED_TOO_FAR_AHEAD);
	CHECK_EQ(position.time, now);
}

/* The clock wanders, but never falls further behind than is allowed. */
static void
check_ordered_walk(const OrderedShape *shape, IdTime now)
{
	uint64_t state = ordered_seed(shape, now, random_word());
	Position last = {INT64_MIN, 0};

	for (int i = 0; i < 20000; i++)
	{
		IdTime clock = now - (IdTime) random_below(3 * shape->tick_us);
		Position next;

		state += 1 + random_below(shape->span / 4);
		if (ordered_judge(shape, state, clock, DRIFT_US, &next) == ORDERED_STALE)
			state = ordered_seed(shape, clock, random_word());

		CHECK_EQ(ordered_judge(shape, state, clock, DRIFT_US, &next), ORDERED_USABLE);
		CHECK(next.time > last.time || (next.time == last.time && next.count > last.count));
		CHECK(next.time > clock - shape->tick_us && next.count < (uint64_t) shape->span);
		last = next;
		now += (IdTime) random_below(shape->tick_us + 1);
	}
}

static void
ordered_seed_lasts_one_tick(void)
{
	for_ordered_shapes(check_seed);
}

static void
restart_within_a_second_keeps_the_order(void)
{
	const OrderedShape *ksuid = &ordered_shapes[1];
	uint64_t many = 100000000;
	uint64_t first = ordered_first_seed(ksuid, NOW, 0);
	Position position;

	CHECK(first > ordered_seed(ksuid, NOW, UINT64_MAX) + many);
	CHECK(ordered_first_seed(ksuid, NOW + 100000, 0) > first + many);
	CHECK(ordered_is_current(ksuid, ordered_first_seed(ksuid, NOW + 999999, 0), NOW, &position));
	CHECK_EQ(ordered_first_seed(&ordered_shapes[0], NOW, 7),
			 ordered_seed(&ordered_shapes[0], NOW, 7));
}

static void
ordered_carries_into_the_next_tick(void)
{
	for_ordered_shapes(check_carry);
}

static void
ordered_tolerates_a_rewind_up_to_the_limit(void)
{
	for_ordered_shapes(check_rewind);
}

static void
ordered_positions_only_rise(void)
{
	for_ordered_shapes(check_ordered_walk);
}

static void
every_layout_has_a_sequence_shape(void)
{
	static const int ticks[] = {1, 10, 1000};
	bool used[SEQUENCE_SHAPES] = {false};

	for (size_t i = 0; i < LENGTH(ticks); i++)
	{
		for (int bits = 0; bits <= 31; bits++)
		{
			int number = sequence_shape_number(ticks[i], bits);
			SequenceShape shape;

			CHECK(number >= 0 && number < SEQUENCE_SHAPES);
			used[number] = true;
			shape = sequence_shape(number);
			CHECK_EQ(shape.tick_ms, ticks[i]);
			CHECK(shape.bits == bits || (shape.bits < bits && shape.bits >= 20));
		}
	}
	for (int number = 0; number < SEQUENCE_SHAPES; number++)
		CHECK(used[number]);
}

static void
check_issues(SequenceShape shape, uint64_t state, int64_t now_ms, int64_t start_ms, uint64_t count)
{
	uint64_t value;

	CHECK_EQ(sequence_judge(shape, state, now_ms, DRIFT_MS, &value), SEQUENCE_ISSUE);
	CHECK_EQ(sequence_value_ms(shape, value), start_ms);
	CHECK_EQ(value & LOW_BITS(shape.bits), count);
}

static void
sequence_starts_each_tick_at_zero_until_its_end(void)
{
	for (int number = 0; number < SEQUENCE_SHAPES; number++)
	{
		SequenceShape shape = sequence_shape(number);
		uint64_t state = sequence_state_from(shape, NOW_MS) + 1;

		check_issues(shape, 0, 0, 0, 0);
		check_issues(shape, 0, NOW_MS + shape.tick_ms - 1, NOW_MS, 0);
		check_issues(shape, state, NOW_MS + shape.tick_ms, NOW_MS + shape.tick_ms, 0);
		check_issues(shape, state, SEQUENCE_END_MS, SEQUENCE_END_MS, 0);
	}
}

static void
spent_tick_waits_or_carries(void)
{
	for (int number = 0; number < SEQUENCE_SHAPES; number++)
	{
		SequenceShape shape = sequence_shape(number);
		uint64_t spent = sequence_state_from(shape, NOW_MS + shape.tick_ms);
		uint64_t value;

		check_issues(shape, spent - 1, NOW_MS, NOW_MS, LOW_BITS(shape.bits));
		CHECK_EQ(sequence_judge(shape, spent, NOW_MS, 0, &value), SEQUENCE_WAIT);
		CHECK_EQ(sequence_judge(shape, spent, NOW_MS - 1, DRIFT_MS, &value), SEQUENCE_CARRY);
		CHECK_EQ(value, spent);
	}
}

static void
sequence_tolerates_a_rewind_up_to_the_limit(void)
{
	for (int number = 0; number < SEQUENCE_SHAPES; number++)
	{
		SequenceShape shape = sequence_shape(number);
		uint64_t state = sequence_state_from(shape, NOW_MS) + 1;

		/* The lead is counted in whole ticks. */
		int64_t too_early = NOW_MS - DRIFT_MS - shape.tick_ms;
		uint64_t value;

		/* With no bits, one ID spends the tick. */
		CHECK_EQ(sequence_judge(shape, state, too_early + 1, DRIFT_MS, &value),
				 shape.bits > 0 ? SEQUENCE_ISSUE : SEQUENCE_WAIT);
		CHECK_EQ(value, state);
		CHECK_EQ(sequence_judge(shape, state, too_early, DRIFT_MS, &value), SEQUENCE_TOO_FAR_AHEAD);
		CHECK_EQ(sequence_last_ms(shape, state), NOW_MS);
	}
}

static void
carry_stops_at_the_limit(void)
{
	for (int number = 0; number < SEQUENCE_SHAPES; number++)
	{
		SequenceShape shape = sequence_shape(number);
		uint64_t spent = sequence_state_from(shape, NOW_MS + DRIFT_MS);
		uint64_t value;

		CHECK_EQ(sequence_judge(shape, spent, NOW_MS, DRIFT_MS, &value), SEQUENCE_CARRY);
		CHECK_EQ(sequence_judge(shape, spent, NOW_MS - 1, DRIFT_MS, &value), SEQUENCE_WAIT);
	}
}

static void
current_sequence_state_is_one_that_issues_itself(void)
{
	for (int i = 0; i < 100 * SEQUENCE_SHAPES; i++)
	{
		SequenceShape shape = sequence_shape(i % SEQUENCE_SHAPES);
		uint64_t count = random_word() & LOW_BITS(shape.bits);
		uint64_t state = sequence_state_from(shape, NOW_MS) + count;
		int64_t last_ms = NOW_MS + shape.tick_ms - 1;

		CHECK(!sequence_is_current(shape, state, NOW_MS - 1));
		CHECK(sequence_is_current(shape, state, NOW_MS));
		CHECK(sequence_is_current(shape, state, last_ms));
		CHECK(!sequence_is_current(shape, state, last_ms + 1));
		check_issues(shape, state, last_ms, NOW_MS, count);
	}
}

static void
restored_state_is_the_first_tick_from_the_mark(void)
{
	for (int i = 0; i < 100 * SEQUENCE_SHAPES; i++)
	{
		SequenceShape shape = sequence_shape(i % SEQUENCE_SHAPES);
		int64_t mark = 1 + (int64_t) random_below(SEQUENCE_END_MS);
		uint64_t state = sequence_state_from(shape, mark);

		CHECK(sequence_value_ms(shape, state) >= mark);
		CHECK(sequence_last_ms(shape, state) < mark);
		CHECK_EQ(sequence_last_ms(shape, 0), 0);
	}
}

static void
check_advance(Monotonic state, Monotonic fresh, bool advances, Monotonic want)
{
	CHECK_EQ(monotonic_advance(&state, &fresh), advances);
	CHECK_EQ(state.unix_ms, want.unix_ms);
	CHECK_EQ(state.high, want.high);
	CHECK_EQ(state.low, want.low);
}

static void
monotonic_adds_one_until_the_clock_passes_it(void)
{
	check_advance((Monotonic){5, 1, 2}, (Monotonic){4, 9, 9}, true, (Monotonic){5, 1, 3});
	check_advance((Monotonic){5, 1, 2}, (Monotonic){5, 9, 9}, true, (Monotonic){5, 1, 3});
	check_advance((Monotonic){5, 1, 2}, (Monotonic){6, 0, 1}, true, (Monotonic){6, 0, 1});
	check_advance((Monotonic){5, 1, UINT64_MAX}, (Monotonic){5, 9, 9}, true, (Monotonic){5, 2, 0});
}

static void
monotonic_overflow_never_carries_into_the_time(void)
{
	Monotonic full = {5, UINT16_MAX, UINT64_MAX};

	check_advance((Monotonic){5, UINT16_MAX, UINT64_MAX - 1}, (Monotonic){5, 9, 9}, true, full);
	check_advance(full, (Monotonic){5, 9, 9}, false, full);
	check_advance(full, (Monotonic){6, 9, 9}, true, (Monotonic){6, 9, 9});
}

const Test tests[] = {
	TEST(ordered_seed_lasts_one_tick),
	TEST(restart_within_a_second_keeps_the_order),
	TEST(ordered_carries_into_the_next_tick),
	TEST(ordered_tolerates_a_rewind_up_to_the_limit),
	TEST(ordered_positions_only_rise),
	TEST(every_layout_has_a_sequence_shape),
	TEST(sequence_starts_each_tick_at_zero_until_its_end),
	TEST(spent_tick_waits_or_carries),
	TEST(sequence_tolerates_a_rewind_up_to_the_limit),
	TEST(carry_stops_at_the_limit),
	TEST(current_sequence_state_is_one_that_issues_itself),
	TEST(restored_state_is_the_first_tick_from_the_mark),
	TEST(monotonic_adds_one_until_the_clock_passes_it),
	TEST(monotonic_overflow_never_carries_into_the_time),
	END_OF_TESTS,
};
