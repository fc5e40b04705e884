// SPDX-License-Identifier: MIT
// Measures a function of 50 instructions with the inline reader. The cost of the reads and of
// the call is found by measuring an empty function, and taken off.
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <stdexcept>

#include <pmc.h>

class Counter {
public:
	explicit Counter(const char *event)
	{
		if (pmc_allocate(event, PMC_MODE_TC, PMC_F_THREAD, PMC_CPU_ANY, &id, 0))
			throw std::runtime_error(pmc_error());
		reader = pmc_start(id) ? nullptr : pmc_reader(id);
		if (!reader) {
			std::runtime_error error(pmc_error());

			pmc_release(id);
			throw error;
		}
	}

	Counter(const Counter &) = delete;
	Counter &operator=(const Counter &) = delete;
	~Counter() { pmc_release(id); }

	// The least of many calls, as an interrupt or a cold cache only ever adds.
	[[gnu::noinline]] pmc_value_t measure(void (*volatile function)()) const
	{
		pmc_value_t least = UINT64_MAX;

		for (int i = 0; i < 1000; i++) {
			pmc_value_t before, after;

			if (pmc_reader_read_fenced(reader, &before, 1))
				continue;
			function();
			if (!pmc_reader_read_fenced(reader, &after, 1))
				least = std::min(least, after - before);
		}
		if (least == UINT64_MAX)
			throw std::runtime_error("the counter cannot be read with RDPMC");
		return least;
	}

private:
	pmc_id_t id;
	const struct pmc_reader *reader;
};

static void nothing()
{
}

static void fifty_instructions()
{
	asm volatile(".rept 50; inc %%eax; .endr" ::: "eax", "cc");
}

int main()
try {
	for (const char *event : { "instructions:u", "cycles:u" }) {
		Counter counter(event);
		int64_t cost = counter.measure(fifty_instructions) - counter.measure(nothing);

		std::cout << cost << ' ' << event << '\n';
	}
} catch (const std::exception &error) {
	std::cerr << "fenced: " << error.what() << '\n';
	return 1;
}
