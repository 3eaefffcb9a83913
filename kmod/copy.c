// SPDX-License-Identifier: GPL-2.0
/*
 * Copies between a region and the caller's memory.
 *
 * A fault on the caller's memory can last for ever, under userfaultfd or FUSE, and the owner must
 * not wait for that. So the region's lock is held only with faults disabled. Where a page is
 * missing, a few bytes go through a buffer instead, which takes the fault with no lock held.
 */
#include <linux/nospec.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "internal.h"

/* The most that is copied under the lock, and so the longest that an owner waits for a peer. */
#define BATCH_BYTES ((unsigned long)SZ_256K)
#define BOUNCE_BYTES 64UL

struct transfer {
	struct foamscope_region *region;
	bool to_region;
	unsigned long position; /* From the start of the region's first page. */
	char __user *user;
	unsigned long left;
};

static void advance(struct transfer *transfer, unsigned long bytes)
{
	transfer->position += bytes;
	transfer->user += bytes;
	transfer->left -= bytes;
}

static void *kernel_address(const struct transfer *transfer)
{
	return page_address(transfer->region->pages[transfer->position >> PAGE_SHIFT]) +
	       offset_in_page(transfer->position);
}

/* How many of the next @most bytes lie together. Hardened usercopy allows one folio at a time. */
static unsigned long contiguous_bytes(const struct transfer *transfer, unsigned long most)
{
	struct page **page = &transfer->region->pages[transfer->position >> PAGE_SHIFT];
	unsigned long bytes = PAGE_SIZE - offset_in_page(transfer->position);

	while (bytes < most && page[1] == page[0] + 1 &&
	       page_folio(page[1]) == page_folio(page[0])) {
		bytes += PAGE_SIZE;
		page++;
	}
	return min(bytes, most);
}

/* -EAGAIN if it has stopped at a page of the caller's that is not there. */
static int copy_batch(struct transfer *transfer)
{
	unsigned long batch = min(transfer->left, BATCH_BYTES);
	int err;

	down_read(&transfer->region->lock);
	err = transfer->region->ended ? -ENOENT : 0;
	pagefault_disable();
	while (!err && batch) {
		unsigned long bytes = contiguous_bytes(transfer, batch);
		void *kernel = kernel_address(transfer);
		unsigned long missed;

		if (transfer->to_region)
			missed = __copy_from_user_inatomic(kernel, transfer->user, bytes);
		else
			missed = __copy_to_user_inatomic(transfer->user, kernel, bytes);
		advance(transfer, bytes - missed);
		batch -= bytes;
		if (missed)
			err = -EAGAIN;
	}
	pagefault_enable();
	up_read(&transfer->region->lock);
	return err;
}

/* Always gets further or fails, which faulting the page in and trying again would not promise. */
static int copy_bounced(struct transfer *transfer)
{
	unsigned long in_page = PAGE_SIZE - offset_in_page(transfer->position);
	unsigned long bytes = min3(transfer->left, in_page, BOUNCE_BYTES);
	char buffer[BOUNCE_BYTES];
	int err = 0;

	if (transfer->to_region && copy_from_user(buffer, transfer->user, bytes))
		return -EFAULT;

	down_read(&transfer->region->lock);
	if (transfer->region->ended)
		err = -ENOENT;
	else if (transfer->to_region)
		memcpy(kernel_address(transfer), buffer, bytes);
	else
		memcpy(buffer, kernel_address(transfer), bytes);
	up_read(&transfer->region->lock);
	if (err)
		return err;

	if (!transfer->to_region && copy_to_user(transfer->user, buffer, bytes))
		return -EFAULT;
	advance(transfer, bytes);
	return 0;
}

static int copy_range(struct foamscope_region *region, const struct foamscope_copy *request)
{
	struct transfer transfer = {
		.region = region,
		.to_region = request->direction == FOAMSCOPE_WRITE,
		.position = offset_in_page(region->address) + request->offset,
		.user = u64_to_user_ptr(request->address),
		.left = request->length,
	};
	int err = 0;

	if (request->offset > region->length || request->length > region->length - request->offset)
		return -EINVAL;
	if (!access_ok(transfer.user, transfer.left))
		return -EFAULT;
	/* Neither range may be used speculatively before its check. */
	barrier_nospec();

	while (!err && transfer.left) {
		/* Only for a fatal signal: the caller could not tell how far the copy had come. */
		if (fatal_signal_pending(current))
			return -EINTR;
		err = copy_batch(&transfer);
		if (err == -EAGAIN)
			err = copy_bounced(&transfer);
		cond_resched();
	}
	return err;
}

int foamscope_copy(const struct foamscope_copy *request)
{
	struct foamscope_region *region;
	u64 end;
	int err;

	if (request->reserved ||
	    (request->direction != FOAMSCOPE_READ && request->direction != FOAMSCOPE_WRITE) ||
	    check_add_overflow(request->address, request->length, &end))
		return -EINVAL;

	region = foamscope_region_get(&request->cookie, request->direction);
	if (IS_ERR(region))
		return PTR_ERR(region);
	err = copy_range(region, request);
	foamscope_region_put(region);
	return err;
}
