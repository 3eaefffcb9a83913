// SPDX-License-Identifier: GPL-2.0
/*
 * Maps a region's whole pages into a peer.
 *
 * The mappings are of bare page frames. That lets them show anonymous pages, and keeps the peer
 * from taking references of its own, by ptrace, vmsplice() or another pin, that would outlast the
 * region.
 */
#include <linux/anon_inodes.h>
#include <linux/module.h>
#include <linux/version.h>

#include "internal.h"

/* One fault fills one page table. */
#define FAULT_AROUND_BYTES PMD_SIZE

static unsigned long bytes_before_whole_pages(const struct foamscope_region *region)
{
	return PAGE_ALIGN(region->address) - region->address;
}

static unsigned long count_whole_pages(const struct foamscope_region *region)
{
	unsigned long before = bytes_before_whole_pages(region);

	return region->length > before ? (region->length - before) >> PAGE_SHIFT : 0;
}

static vm_fault_t insert_page_at(struct vm_area_struct *vma, unsigned long address)
{
	struct foamscope_region *region = vma->vm_file->private_data;
	unsigned long index = vma->vm_pgoff + ((address - vma->vm_start) >> PAGE_SHIFT);

	if (index >= count_whole_pages(region))
		return VM_FAULT_SIGBUS;
	if (bytes_before_whole_pages(region))
		index++;
	return vmf_insert_pfn(vma, address, page_to_pfn(region->pages[index]));
}

static vm_fault_t insert_pages_around(struct vm_area_struct *vma, unsigned long faulted)
{
	unsigned long start = ALIGN_DOWN(faulted, FAULT_AROUND_BYTES);
	unsigned long end = min(start + FAULT_AROUND_BYTES, vma->vm_end);
	vm_fault_t result = VM_FAULT_NOPAGE;
	unsigned long address = max(start, vma->vm_start);

	for (; address < end && result == VM_FAULT_NOPAGE; address += PAGE_SIZE)
		result = insert_page_at(vma, address);
	return result;
}

static vm_fault_t attachment_fault(struct vm_fault *vmf)
{
	struct foamscope_region *region = vmf->vma->vm_file->private_data;
	vm_fault_t result = VM_FAULT_SIGBUS;

	down_read(&region->lock);
	if (!region->ended)
		result = insert_pages_around(vmf->vma, vmf->address);
	up_read(&region->lock);
	return result;
}

static const struct vm_operations_struct attachment_vm_ops = {
	.fault = attachment_fault,
};

static void change_vm_flags(struct vm_area_struct *vma, vm_flags_t set, vm_flags_t clear)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 3, 0)
	vm_flags_mod(vma, set, clear);
#else
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
#endif
}

/*
 * Inserts no page: the mapping is not on the region's list until this has returned, so a
 * revocation in between would miss it.
 */
static int attachment_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct foamscope_region *region = file->private_data;
	unsigned long whole_pages = count_whole_pages(region);

	/* The descriptor may have been passed to another user. */
	if (READ_ONCE(region->ended) || !foamscope_may_use(region))
		return -ENOENT;
	if (!(vma->vm_flags & VM_MAYSHARE) || vma->vm_pgoff > whole_pages ||
	    vma_pages(vma) > whole_pages - vma->vm_pgoff)
		return -EINVAL;
	if (vma->vm_flags & VM_EXEC)
		return -EPERM;

	change_vm_flags(vma, VM_PFNMAP | VM_IO | VM_DONTEXPAND | VM_DONTCOPY | VM_DONTDUMP,
			VM_MAYEXEC);
	vma->vm_ops = &attachment_vm_ops;
	return 0;
}

static int attachment_release(struct inode *inode, struct file *file)
{
	foamscope_region_put(file->private_data);
	return 0;
}

static const struct file_operations attachment_fops = {
	.owner = THIS_MODULE,
	.mmap = attachment_mmap,
	.release = attachment_release,
};

/* On success, the file takes over the caller's reference. */
static struct file *open_attachment(struct foamscope_region *region, u32 rights)
{
	/* By this mode, mmap() and mprotect() refuse to make a read-only attachment writable. */
	int mode = rights & FOAMSCOPE_WRITE ? O_RDWR : O_RDONLY;
	struct file *file;

	if (!count_whole_pages(region))
		return ERR_PTR(-EINVAL);
	file = anon_inode_getfile("[foamscope]", &attachment_fops, region, mode);
	if (IS_ERR(file))
		return file;
	/* Every such file has the same inode, which is never freed. */
	WRITE_ONCE(region->mappings.host, file_inode(file));
	file->f_mapping = &region->mappings;
	return file;
}

/* Sets the request's offset and length. */
struct file *foamscope_attach(struct foamscope_attach *request)
{
	struct foamscope_region *region;
	struct file *file;

	if (request->reserved ||
	    (request->rights != FOAMSCOPE_READ && request->rights != FOAMSCOPE_ALL_RIGHTS))
		return ERR_PTR(-EINVAL);

	region = foamscope_region_get(&request->cookie, request->rights);
	if (IS_ERR(region))
		return ERR_CAST(region);
	request->offset = bytes_before_whole_pages(region);
	request->length = count_whole_pages(region) << PAGE_SHIFT;
	file = open_attachment(region, request->rights);
	if (IS_ERR(file))
		foamscope_region_put(region);
	return file;
}

void foamscope_mappings_init(struct foamscope_region *region)
{
	address_space_init_once(&region->mappings);
	region->mappings.a_ops = &empty_aops;
}

/* The caller holds the region's lock for writing, so no fault puts a page back. */
void foamscope_mappings_revoke(struct foamscope_region *region)
{
	unmap_mapping_range(&region->mappings, 0, 0, true);
}
