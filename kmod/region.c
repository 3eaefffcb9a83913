// SPDX-License-Identifier: GPL-2.0
/*
 * The life of a region.
 *
 * FOAMSCOPE_DESTROY, the last close of its file and the end of its owner's address space can all
 * race to end it. The first revokes it, and the others wait for that. The first then retires it,
 * which takes it out of the tables.
 */
#include <linux/random.h>
#include <linux/rhashtable.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "internal.h"

static const struct rhashtable_params table_params = {
	.key_len = sizeof(struct foamscope_cookie),
	.key_offset = offsetof(struct foamscope_region, cookie),
	.head_offset = offsetof(struct foamscope_region, by_cookie),
	/* An insertion fails if the table fills faster than its worker grows it. */
	.min_size = 2 * FOAMSCOPE_MAX_REGIONS,
	.automatic_shrinking = true,
};

static struct rhashtable table; /* Read under RCU, so that peers share no lock. */
static struct kmem_cache *region_cache;
static struct workqueue_struct *retirements;
/* Of every file's list: a region may leave its list while that file is being freed. */
static DEFINE_SPINLOCK(lists_lock);

static void free_region(struct rcu_head *rcu)
{
	kmem_cache_free(region_cache, container_of(rcu, struct foamscope_region, rcu));
}

void foamscope_region_put(struct foamscope_region *region)
{
	if (!refcount_dec_and_test(&region->references))
		return;
	mmdrop(region->mm);
	call_rcu(&region->rcu, free_region);
}

/*
 * Returns a reference to a region that grants @rights to the caller. Another user's region gives
 * the same error as none at all.
 */
struct foamscope_region *foamscope_region_get(const struct foamscope_cookie *cookie, u32 rights)
{
	struct foamscope_region *region;
	int err;

	rcu_read_lock();
	region = rhashtable_lookup(&table, cookie, table_params);
	if (region && !refcount_inc_not_zero(&region->references))
		region = NULL;
	rcu_read_unlock();
	if (!region)
		return ERR_PTR(-ENOENT);

	/* Pairs with revoke(): whoever hears that the region has gone may rely on it. */
	if (smp_load_acquire(&region->ended) || !foamscope_may_use(region))
		err = -ENOENT;
	else if (rights & ~region->rights)
		err = -EACCES;
	else
		return region;
	foamscope_region_put(region);
	return ERR_PTR(err);
}

static void revoke(struct foamscope_region *region)
{
	lockdep_assert_held_write(&region->lock);
	foamscope_mappings_revoke(region);
	foamscope_unpin(region);
	foamscope_uncharge(region->mm, region->nr_pages);
	/* Pairs with foamscope_region_get(), which takes no lock. */
	smp_store_release(&region->ended, true);
}

/* Waits for the notifier's callbacks, so it cannot run in one, nor under the region's lock. */
static void retire(struct foamscope_region *region)
{
	rhashtable_remove_fast(&table, &region->by_cookie, table_params);
	spin_lock(&lists_lock);
	list_del_init(&region->in_file);
	spin_unlock(&lists_lock);
	mmu_interval_notifier_remove(&region->notifier);
	foamscope_region_put(region);
}

static void retire_later(struct work_struct *work)
{
	retire(container_of(work, struct foamscope_region, retirement));
}

/* Returns whether this call was the one that ended it. */
static bool end_region(struct foamscope_region *region, bool in_notifier)
{
	bool first;

	down_write(&region->lock);
	first = !region->ended;
	if (first) {
		revoke(region);
		/* Under the lock, which holds up the file's close and so the module's removal. */
		if (in_notifier)
			queue_work(retirements, &region->retirement);
	}
	up_write(&region->lock);

	if (first && !in_notifier)
		retire(region);
	return first;
}

static bool invalidate(struct mmu_interval_notifier *notifier,
		       const struct mmu_notifier_range *range, unsigned long seq)
{
	struct foamscope_region *region = container_of(notifier, struct foamscope_region, notifier);

	foamscope_mark_stale(region, seq);
	/* The file can outlive the address space: across exec(), or in a child. This may sleep. */
	if (range->event == MMU_NOTIFY_RELEASE)
		end_region(region, true);
	return true;
}

static const struct mmu_interval_notifier_ops notifier_ops = {
	.invalidate = invalidate,
};

static struct foamscope_region *new_region(unsigned long address, unsigned long length, u32 rights)
{
	struct foamscope_region *region = kmem_cache_zalloc(region_cache, GFP_KERNEL);

	if (!region)
		return NULL;
	do {
		get_random_bytes(&region->cookie, sizeof(region->cookie));
	} while (!region->cookie.word[0] && !region->cookie.word[1]);
	region->mm = current->mm;
	mmgrab(region->mm);
	region->rights = rights;
	region->address = address;
	region->length = length;
	region->nr_pages = DIV_ROUND_UP(offset_in_page(address) + length, PAGE_SIZE);
	init_rwsem(&region->lock);
	foamscope_mappings_init(region);
	spin_lock_init(&region->notifier_lock);
	refcount_set(&region->references, 1);
	INIT_LIST_HEAD(&region->in_file);
	INIT_WORK(&region->retirement, retire_later);
	return region;
}

static int watch_and_pin(struct foamscope_region *region)
{
	int err = mmu_interval_notifier_insert(&region->notifier, region->mm,
					       region->address & PAGE_MASK,
					       region->nr_pages << PAGE_SHIFT, &notifier_ops);

	/* A process's first notifier gives way to any signal, even a profiler's tick. */
	if (err)
		return err == -EINTR ? -ERESTARTNOINTR : err;
	err = foamscope_pin(region);
	if (err)
		mmu_interval_notifier_remove(&region->notifier);
	return err;
}

/* Hands the caller's reference to the tables. */
static int publish(struct foamscope_region *region, struct list_head *file_regions)
{
	int err;

	spin_lock(&lists_lock);
	list_add(&region->in_file, file_regions);
	spin_unlock(&lists_lock);
	err = rhashtable_lookup_insert_fast(&table, &region->by_cookie, table_params);
	if (err)
		end_region(region, false);
	return err ? -ENOMEM : 0;
}

/* Sets the request's cookie. */
int foamscope_region_create(struct foamscope_register *request, struct list_head *file_regions)
{
	unsigned long address = untagged_addr(request->address);
	struct foamscope_region *region;
	u64 end;
	int err;

	if (request->reserved || !request->rights || (request->rights & ~FOAMSCOPE_ALL_RIGHTS) ||
	    !request->length || check_add_overflow(request->address, request->length, &end))
		return -EINVAL;
	if (request->length > TASK_SIZE || address > TASK_SIZE - request->length)
		return -EFAULT;
	/* Early in a boot, cookies could be guessed. */
	if (wait_for_random_bytes())
		return -ERESTARTNOINTR;

	region = new_region(address, request->length, request->rights);
	if (!region)
		return -ENOMEM;
	err = foamscope_access_init(region);
	if (err)
		goto put;
	err = foamscope_charge(region->nr_pages);
	if (err)
		goto put;
	err = watch_and_pin(region);
	if (err)
		goto uncharge;
	request->cookie = region->cookie;
	return publish(region, file_regions);

uncharge:
	foamscope_uncharge(region->mm, region->nr_pages);
put:
	foamscope_region_put(region);
	return err;
}

static struct foamscope_region *get_own(const struct foamscope_cookie *cookie)
{
	struct foamscope_region *region = foamscope_region_get(cookie, 0);

	if (IS_ERR(region) || foamscope_is_owner(region))
		return region;
	foamscope_region_put(region);
	return ERR_PTR(-EPERM);
}

int foamscope_region_destroy(const struct foamscope_cookie *cookie)
{
	struct foamscope_region *region = get_own(cookie);
	int err;

	if (IS_ERR(region))
		return PTR_ERR(region);
	err = end_region(region, false) ? 0 : -ENOENT;
	foamscope_region_put(region);
	return err;
}

int foamscope_region_check(const struct foamscope_cookie *cookie)
{
	struct foamscope_region *region = get_own(cookie);
	int err;

	if (IS_ERR(region))
		return PTR_ERR(region);
	err = foamscope_is_stale(region) ? -ESTALE : 0;
	foamscope_region_put(region);
	return err;
}

static struct foamscope_region *take_first(struct list_head *file_regions)
{
	struct foamscope_region *region;

	spin_lock(&lists_lock);
	region = list_first_entry_or_null(file_regions, struct foamscope_region, in_file);
	if (region) {
		list_del_init(&region->in_file);
		refcount_inc(&region->references);
	}
	spin_unlock(&lists_lock);
	return region;
}

void foamscope_regions_close(struct list_head *file_regions)
{
	struct foamscope_region *region;

	while ((region = take_first(file_regions))) {
		end_region(region, false);
		foamscope_region_put(region);
	}
}

int foamscope_regions_init(void)
{
	region_cache = KMEM_CACHE(foamscope_region, SLAB_ACCOUNT);
	if (!region_cache)
		return -ENOMEM;
	retirements = alloc_workqueue("foamscope", WQ_UNBOUND, 0);
	if (!retirements)
		goto destroy_cache;
	if (rhashtable_init(&table, &table_params))
		goto destroy_queue;
	return 0;

destroy_queue:
	destroy_workqueue(retirements);
destroy_cache:
	kmem_cache_destroy(region_cache);
	return -ENOMEM;
}

/* Every file is closed by now, so every region has ended. Some may wait to be retired or freed. */
void foamscope_regions_exit(void)
{
	destroy_workqueue(retirements);
	rhashtable_destroy(&table);
	rcu_barrier();
	kmem_cache_destroy(region_cache);
}
