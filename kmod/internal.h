/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FOAMSCOPE_INTERNAL_H
#define FOAMSCOPE_INTERNAL_H

#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/mmu_notifier.h>
#include <linux/refcount.h>
#include <linux/rhashtable-types.h>
#include <linux/rwsem.h>
#include <linux/uidgid.h>
#include <linux/workqueue.h>

#include "foamscope.h"

#ifndef CONFIG_64BIT
#error "foamscope needs a 64-bit kernel: it keeps the ABI's addresses in longs, and has no highmem"
#endif
#ifndef CONFIG_MMU_NOTIFIER
#error "foamscope needs a kernel with CONFIG_MMU_NOTIFIER"
#endif

#define FOAMSCOPE_MAX_REGIONS 1024
#define FOAMSCOPE_ALL_RIGHTS (FOAMSCOPE_READ | FOAMSCOPE_WRITE)

/*
 * A reference keeps only this structure. The pages go when the region ends, whoever still refers
 * to it, so no peer can keep them pinned.
 */
struct foamscope_region {
	/* Constant once the region can be found. */
	struct foamscope_cookie cookie;
	struct mm_struct *mm; /* The owner. */
	kuid_t uid;
	kgid_t gid;
	u32 rights;
	unsigned long address;
	unsigned long length;
	unsigned long nr_pages; /* With the partial ones at the ends. */

	/*
	 * Held for reading while @pages is used, and for writing to end the region. The owner's
	 * exit waits for it, so a holder never waits for anything that user space controls: above
	 * all, it takes no page fault. It nests inside a peer's mmap_lock.
	 */
	struct rw_semaphore lock;
	bool ended;
	struct page **pages;

	/* Lists the peers' mappings, so that they can be revoked without their mmap_lock. */
	struct address_space mappings;

	struct mmu_interval_notifier notifier;
	spinlock_t notifier_lock; /* Of the notifier's sequence number. */
	unsigned long pinned_seq;

	refcount_t references;
	struct rhash_head by_cookie;
	struct list_head in_file;
	struct work_struct retirement;
	struct rcu_head rcu;
};

/* access.c */
int foamscope_access_init(struct foamscope_region *region);
bool foamscope_is_owner(const struct foamscope_region *region);
bool foamscope_may_use(const struct foamscope_region *region);

/* quota.c */
int foamscope_charge(unsigned long nr_pages);
void foamscope_uncharge(struct mm_struct *mm, unsigned long nr_pages);

/* pin.c */
int foamscope_pin(struct foamscope_region *region);
void foamscope_unpin(struct foamscope_region *region);
void foamscope_mark_stale(struct foamscope_region *region, unsigned long seq);
bool foamscope_is_stale(struct foamscope_region *region);

/* region.c */
int foamscope_regions_init(void);
void foamscope_regions_exit(void);
int foamscope_region_create(struct foamscope_register *request, struct list_head *file_regions);
int foamscope_region_destroy(const struct foamscope_cookie *cookie);
int foamscope_region_check(const struct foamscope_cookie *cookie);
void foamscope_regions_close(struct list_head *file_regions);
struct foamscope_region *foamscope_region_get(const struct foamscope_cookie *cookie, u32 rights);
void foamscope_region_put(struct foamscope_region *region);

/* copy.c */
int foamscope_copy(const struct foamscope_copy *request);

/* mapping.c */
void foamscope_mappings_init(struct foamscope_region *region);
void foamscope_mappings_revoke(struct foamscope_region *region);
struct file *foamscope_attach(struct foamscope_attach *request);

#endif
