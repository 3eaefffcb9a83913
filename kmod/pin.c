// SPDX-License-Identifier: GPL-2.0
/* Pins a region's pages, and knows whether the owner's addresses still lead to them. */
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "internal.h"

/* Pages between two chances to reschedule. The fast walk runs with interrupts off. */
#define BATCH_PAGES 512UL
#define PIN_ATTEMPTS 3

static void unpin_pages(struct page **pages, unsigned long count, bool dirty)
{
	unsigned long done;

	for (done = 0; done < count; done += BATCH_PAGES) {
		unpin_user_pages_dirty_lock(pages + done, min(count - done, BATCH_PAGES), dirty);
		cond_resched();
	}
}

/*
 * A file system that writes pages back must hear of each write first, and writes through a pin go
 * behind its back. Linux 6.5 and later refuse such pins themselves.
 */
static bool are_all_in_memory_only(struct page **pages, unsigned long count)
{
	unsigned long i;

	for (i = 0; i < count; i++) {
		struct folio *folio = page_folio(pages[i]);

		if (!folio_test_anon(folio) && !folio_test_swapbacked(folio) &&
		    !folio_test_hugetlb(folio))
			return false;
	}
	return true;
}

/* A pin adds 1,024 to its page's count, so that of a page with many aliases could overflow. */
static bool is_any_pinned_too_often(struct page **pages, unsigned long count)
{
	unsigned long i;

	for (i = 0; i < count; i++) {
		if (folio_ref_count(page_folio(pages[i])) > INT_MAX / 32)
			return true;
	}
	return false;
}

/* Pins all of the pages, or none. */
static int pin_pages(struct foamscope_region *region)
{
	bool writable = region->rights & FOAMSCOPE_WRITE;
	unsigned int flags = FOLL_LONGTERM | (writable ? FOLL_WRITE : 0);
	unsigned long start = region->address & PAGE_MASK;
	unsigned long done = 0;
	int err = 0;

	while (!err && done < region->nr_pages) {
		struct page **batch = region->pages + done;
		int pinned = pin_user_pages_fast(start + (done << PAGE_SHIFT),
						 min(region->nr_pages - done, BATCH_PAGES), flags,
						 batch);

		if (pinned <= 0) {
			err = pinned == -ENOMEM ? -ENOMEM : -EFAULT;
			break;
		}
		done += pinned;
		if (writable && !are_all_in_memory_only(batch, pinned))
			err = -EFAULT;
		else if (is_any_pinned_too_often(batch, pinned))
			err = -ENOMEM;
		else if (fatal_signal_pending(current))
			err = -EINTR;
		cond_resched();
	}
	if (err)
		unpin_pages(region->pages, done, false);
	return err;
}

/* The region's notifier must be in place already. */
int foamscope_pin(struct foamscope_region *region)
{
	int attempt, err;

	region->pages = kvmalloc_array(region->nr_pages, sizeof(struct page *),
				       GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	if (!region->pages)
		return -ENOMEM;

	/*
	 * A pin that breaks copy-on-write invalidates its own range, and that cannot be told from
	 * another thread's munmap(). The next attempt finds the pages in place. If the range never
	 * settles, the region works all the same, and is stale from the start.
	 */
	for (attempt = 1;; attempt++) {
		region->pinned_seq = mmu_interval_read_begin(&region->notifier);
		err = pin_pages(region);
		if (err || attempt == PIN_ATTEMPTS || !foamscope_is_stale(region))
			break;
		unpin_pages(region->pages, region->nr_pages, false);
	}
	if (err)
		kvfree(region->pages);
	return err;
}

void foamscope_unpin(struct foamscope_region *region)
{
	/* Peers' writes bypass the owner's page tables, so nothing else marks these pages dirty. */
	unpin_pages(region->pages, region->nr_pages, region->rights & FOAMSCOPE_WRITE);
	kvfree(region->pages);
	region->pages = NULL;
}

void foamscope_mark_stale(struct foamscope_region *region, unsigned long seq)
{
	spin_lock(&region->notifier_lock);
	mmu_interval_set_seq(&region->notifier, seq);
	spin_unlock(&region->notifier_lock);
}

bool foamscope_is_stale(struct foamscope_region *region)
{
	bool stale;

	spin_lock(&region->notifier_lock);
	stale = mmu_interval_read_retry(&region->notifier, region->pinned_seq);
	spin_unlock(&region->notifier_lock);
	return stale;
}
