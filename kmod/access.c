// SPDX-License-Identifier: GPL-2.0
/*
 * Who may use a region. Each request is judged by the task that makes it, and never by whoever
 * opened the file, so a descriptor that is inherited or passed on is of no use to another user.
 */
#include <linux/cred.h>
#include <linux/sched/coredump.h>

#include "internal.h"

/* These are the kernel's own ids, so a user namespace cannot pass one user off as another. */
static bool runs_wholly_as(kuid_t uid, kgid_t gid)
{
	const struct cred *cred = current_cred();

	return uid_eq(cred->uid, uid) && uid_eq(cred->euid, uid) && uid_eq(cred->suid, uid) &&
	       gid_eq(cred->gid, gid) && gid_eq(cred->egid, gid) && gid_eq(cred->sgid, gid);
}

/* The kernel clears this when a process changes identity, as may one that holds secrets. */
static bool is_dumpable(struct mm_struct *mm)
{
	return get_dumpable(mm) == SUID_DUMP_USER;
}

/* Records the caller as the region's user. A set-id program has no single user to share with. */
int foamscope_access_init(struct foamscope_region *region)
{
	region->uid = current_uid();
	region->gid = current_gid();
	return runs_wholly_as(region->uid, region->gid) && is_dumpable(current->mm) ? 0 : -EPERM;
}

/* An address space, and not a pid: threads share it, while fork() and exec() leave it behind. */
bool foamscope_is_owner(const struct foamscope_region *region)
{
	return region->mm == current->mm;
}

bool foamscope_may_use(const struct foamscope_region *region)
{
	return foamscope_is_owner(region) ||
	       (runs_wholly_as(region->uid, region->gid) && is_dumpable(region->mm));
}
