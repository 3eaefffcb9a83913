/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The ioctls of /dev/foamscope. A request returns -1 and sets errno if it fails.
 *
 * A request's number holds the size of its argument, so a released structure never changes: a new
 * need gets a new request, and raises FOAMSCOPE_ABI_VERSION. Reserved fields must be 0.
 */
#ifndef FOAMSCOPE_KMOD_H
#define FOAMSCOPE_KMOD_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define FOAMSCOPE_DEVICE "/dev/foamscope"
#define FOAMSCOPE_ABI_VERSION 1

/* What a peer may do with a region. */
#define FOAMSCOPE_READ 1U
#define FOAMSCOPE_WRITE 2U

/* Names a region: 128 random bits, never all 0. */
struct foamscope_cookie {
	__u64 word[2];
};

struct foamscope_info {
	__u32 abi_version; /* The module serves this one, and every earlier one. */
	__u32 max_regions; /* Of one process. */
};

struct foamscope_register {
	__u64 address;
	__u64 length;
	__u32 rights;
	__u32 reserved;
	struct foamscope_cookie cookie; /* Out. */
};

struct foamscope_copy {
	struct foamscope_cookie cookie;
	__u64 offset; /* From the region's first byte. */
	__u64 address; /* The caller's own memory. */
	__u64 length;
	__u32 direction; /* FOAMSCOPE_READ from the region, or FOAMSCOPE_WRITE to it. */
	__u32 reserved;
};

struct foamscope_attach {
	struct foamscope_cookie cookie;
	__u32 rights; /* FOAMSCOPE_READ, alone or with FOAMSCOPE_WRITE. */
	__u32 reserved;
	__u64 offset; /* Out: from the region's first byte to its first whole page. */
	__u64 length; /* Out: of its whole pages. */
};

#define FOAMSCOPE_IOCTL_TYPE 0xFC

#define FOAMSCOPE_INFO _IOR(FOAMSCOPE_IOCTL_TYPE, 0, struct foamscope_info)

/*
 * Pins a range of the caller's memory. The region lasts until it is destroyed, the file is closed
 * or the caller's address space ends. EFAULT: not mapped with these rights. ENOMEM: over
 * RLIMIT_MEMLOCK. ENOSPC: too many regions. EPERM: the caller is set-id or not dumpable.
 * A shared mapping of a file on disk can be registered for reading only.
 */
#define FOAMSCOPE_REGISTER _IOWR(FOAMSCOPE_IOCTL_TYPE, 1, struct foamscope_register)

/*
 * For the owner: a peer gets EPERM. Once it has returned, no peer reads or writes the memory any
 * more.
 */
#define FOAMSCOPE_DESTROY _IOW(FOAMSCOPE_IOCTL_TYPE, 2, struct foamscope_cookie)

/*
 * For the owner, in constant time. 0 if the registered addresses still lead to the pinned pages.
 * ESTALE if they may not, as after munmap(); peers still reach the pinned pages then.
 */
#define FOAMSCOPE_CHECK _IOW(FOAMSCOPE_IOCTL_TYPE, 3, struct foamscope_cookie)

/*
 * Copies all of the range, of any length. ENOENT: no such region of this user's. EACCES: it lacks
 * the right. EINVAL: the range is not inside it. After EFAULT, or ENOENT for a region that ended
 * meanwhile, a part may have been copied. Only a fatal signal interrupts it.
 */
#define FOAMSCOPE_COPY _IOW(FOAMSCOPE_IOCTL_TYPE, 4, struct foamscope_copy)

/*
 * Returns a file descriptor, whose mmap(MAP_SHARED) shows the region's whole pages; the mapping
 * outlives the descriptor. Once the region has gone, touching it raises SIGBUS. EINVAL: the region
 * has no whole page. A child of fork() does not inherit the mapping.
 */
#define FOAMSCOPE_ATTACH _IOWR(FOAMSCOPE_IOCTL_TYPE, 5, struct foamscope_attach)

#endif
