// SPDX-License-Identifier: GPL-2.0
/* The limits on one address space, through however many files it registers. */
#include <linux/capability.h>
#include <linux/hashtable.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "internal.h"

struct quota {
	struct hlist_node node;
	struct mm_struct *mm; /* Kept by the regions that are counted. */
	unsigned int regions;
};

static DEFINE_HASHTABLE(quotas, 8);
static DEFINE_MUTEX(quotas_lock);

static struct quota *find_quota(struct mm_struct *mm)
{
	struct quota *quota;

	hash_for_each_possible(quotas, quota, node, (unsigned long)mm) {
		if (quota->mm == mm)
			return quota;
	}
	return NULL;
}

static int count_region(struct mm_struct *mm)
{
	/* Allocated ahead, since reclaim under the lock would hold up other users' exits. */
	struct quota *spare = kzalloc(sizeof(*spare), GFP_KERNEL_ACCOUNT);
	struct quota *quota;
	int err = 0;

	if (!spare)
		return -ENOMEM;

	mutex_lock(&quotas_lock);
	quota = find_quota(mm);
	if (!quota) {
		swap(quota, spare);
		quota->mm = mm;
		hash_add(quotas, &quota->node, (unsigned long)mm);
	}
	if (quota->regions < FOAMSCOPE_MAX_REGIONS)
		quota->regions++;
	else
		err = -ENOSPC;
	mutex_unlock(&quotas_lock);

	kfree(spare);
	return err;
}

static void uncount_region(struct mm_struct *mm)
{
	struct quota *quota;

	mutex_lock(&quotas_lock);
	quota = find_quota(mm);
	if (!WARN_ON_ONCE(!quota) && !--quota->regions) {
		hash_del(&quota->node);
		kfree(quota);
	}
	mutex_unlock(&quotas_lock);
}

/*
 * In pinned_vm, like RDMA's pins. locked_vm would need mmap_lock to uncharge, which a thread that
 * is stalled in a fault can hold for ever.
 */
static int charge_pages(struct mm_struct *mm, unsigned long nr_pages)
{
	unsigned long limit = rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT;
	s64 pinned = atomic64_read(&mm->pinned_vm);

	do {
		if (pinned + nr_pages > limit && !capable(CAP_IPC_LOCK))
			return -ENOMEM;
	} while (!atomic64_try_cmpxchg(&mm->pinned_vm, &pinned, pinned + nr_pages));
	return 0;
}

/* Charges one region of @nr_pages to the caller. */
int foamscope_charge(unsigned long nr_pages)
{
	int err = count_region(current->mm);

	if (err)
		return err;
	err = charge_pages(current->mm, nr_pages);
	if (err)
		uncount_region(current->mm);
	return err;
}

void foamscope_uncharge(struct mm_struct *mm, unsigned long nr_pages)
{
	atomic64_sub(nr_pages, &mm->pinned_vm);
	uncount_region(mm);
}
