// SPDX-License-Identifier: GPL-2.0
/* /dev/foamscope: moves each request's argument in and out. */
#include <linux/file.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "internal.h"

static int ioctl_info(void __user *argument)
{
	struct foamscope_info info = {
		.abi_version = FOAMSCOPE_ABI_VERSION,
		.max_regions = FOAMSCOPE_MAX_REGIONS,
	};

	return copy_to_user(argument, &info, sizeof(info)) ? -EFAULT : 0;
}

static int ioctl_register(struct file *file, void __user *argument)
{
	struct foamscope_register request;
	int err;

	if (copy_from_user(&request, argument, sizeof(request)))
		return -EFAULT;
	err = foamscope_region_create(&request, file->private_data);
	if (err)
		return err;
	if (copy_to_user(argument, &request, sizeof(request))) {
		foamscope_region_destroy(&request.cookie);
		return -EFAULT;
	}
	return 0;
}

static int ioctl_with_cookie(int (*action)(const struct foamscope_cookie *), void __user *argument)
{
	struct foamscope_cookie cookie;

	if (copy_from_user(&cookie, argument, sizeof(cookie)))
		return -EFAULT;
	return action(&cookie);
}

static int ioctl_copy(void __user *argument)
{
	struct foamscope_copy request;

	if (copy_from_user(&request, argument, sizeof(request)))
		return -EFAULT;
	return foamscope_copy(&request);
}

static int ioctl_attach(void __user *argument)
{
	struct foamscope_attach request;
	struct file *attachment;
	int fd;

	if (copy_from_user(&request, argument, sizeof(request)))
		return -EFAULT;
	attachment = foamscope_attach(&request);
	if (IS_ERR(attachment))
		return PTR_ERR(attachment);

	/* The descriptor comes last, as it cannot be taken back. */
	if (copy_to_user(argument, &request, sizeof(request)))
		fd = -EFAULT;
	else
		fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		fput(attachment);
	else
		fd_install(fd, attachment);
	return fd;
}

static long device_ioctl(struct file *file, unsigned int number, unsigned long value)
{
	void __user *argument = (void __user *)value;

	switch (number) {
	case FOAMSCOPE_INFO:
		return ioctl_info(argument);
	case FOAMSCOPE_REGISTER:
		return ioctl_register(file, argument);
	case FOAMSCOPE_DESTROY:
		return ioctl_with_cookie(foamscope_region_destroy, argument);
	case FOAMSCOPE_CHECK:
		return ioctl_with_cookie(foamscope_region_check, argument);
	case FOAMSCOPE_COPY:
		return ioctl_copy(argument);
	case FOAMSCOPE_ATTACH:
		return ioctl_attach(argument);
	default:
		return -ENOTTY;
	}
}

/* A file's only state is the list of the regions that were registered through it. */
static int device_open(struct inode *inode, struct file *file)
{
	struct list_head *regions = kmalloc(sizeof(*regions), GFP_KERNEL_ACCOUNT);

	if (!regions)
		return -ENOMEM;
	INIT_LIST_HEAD(regions);
	file->private_data = regions;
	return nonseekable_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	foamscope_regions_close(file->private_data);
	kfree(file->private_data);
	return 0;
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "foamscope",
	.fops = &device_fops,
};

static int __init foamscope_init(void)
{
	int err = foamscope_regions_init();

	if (err)
		return err;
	err = misc_register(&device);
	if (err)
		foamscope_regions_exit();
	return err;
}

static void __exit foamscope_exit(void)
{
	misc_deregister(&device);
	foamscope_regions_exit();
}

module_init(foamscope_init);
module_exit(foamscope_exit);

MODULE_DESCRIPTION("Single-copy transfers between the processes of one user");
MODULE_LICENSE("GPL");
