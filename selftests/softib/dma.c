// SPDX-License-Identifier: GPL-2.0-only
/*
 * The slot that an adapter sits in: a device that does DMA. It sees memory through
 * a window of its own, as behind a bridge that adds an offset. So a CPU pointer, a
 * physical address and an address that was mapped for the other adapter all miss.
 */

#include <linux/io.h>
#include <linux/moduleparam.h>
#include <linux/platform_device.h>

#include "softib.h"

#define WINDOW_SIZE	BIT_ULL(48)

static int nodes[SOFTIB_ADAPTERS] = { NUMA_NO_NODE, NUMA_NO_NODE };
module_param_array(nodes, int, NULL, 0644);
MODULE_PARM_DESC(nodes, "The NUMA node of each adapter, or -1 for none: NODE,NODE");

static int open_window(struct device *dev, unsigned int index)
{
	/* An empty region ends the list, which the device frees. */
	struct bus_dma_region *regions = kcalloc(2, sizeof(*regions), GFP_KERNEL);

	if (!regions)
		return -ENOMEM;

	regions->dma_start = (index + 1) * WINDOW_SIZE;
	regions->size = WINDOW_SIZE;
	softib_finish_dma_region(regions);
	dev->dma_range_map = regions;
#ifdef CONFIG_PPC
	/* POWER ignores the map. */
	dev->archdata.dma_offset = regions->dma_start;
#endif
	dma_set_max_seg_size(dev, SOFTIB_MAX_MESSAGE);
	return dma_set_mask_and_coherent(dev, DMA_BIT_MASK(64));
}

struct device *softib_slot_create(unsigned int index)
{
	struct platform_device *slot = platform_device_alloc(KBUILD_MODNAME, index);
	int ret;

	if (!slot)
		return ERR_PTR(-ENOMEM);

	ret = open_window(&slot->dev, index) ?: platform_device_add(slot);
	if (ret) {
		platform_device_put(slot);
		return ERR_PTR(ret);
	}
	return &slot->dev;
}

void softib_slot_destroy(struct device *slot)
{
	platform_device_unregister(to_platform_device(slot));
}

/* Move an empty slot to the node that the parameter now names. */
int softib_slot_place(struct device *slot)
{
	int node = READ_ONCE(nodes[to_platform_device(slot)->id]);

	if (node != NUMA_NO_NODE && (node < 0 || node >= nr_node_ids || !node_online(node)))
		return -EINVAL;

	set_dev_node(slot, node);
	return 0;
}

static phys_addr_t to_phys(const struct softib_adapter *adapter, dma_addr_t addr)
{
	return addr - adapter->ibdev.dma_device->dma_range_map->dma_start;
}

bool softib_dma_reaches(const struct softib_adapter *adapter, dma_addr_t addr, u32 length)
{
	phys_addr_t start = to_phys(adapter, addr);
	unsigned long pfn;

	if (start > WINDOW_SIZE - length)
		return false;
	for (pfn = PFN_DOWN(start); pfn < PFN_UP(start + length); pfn++)
		if (!pfn_valid(pfn))
			return false;
	return true;
}

/* Under swiotlb this is the bounce buffer, and not the consumer's own. */
void *softib_dma_at(const struct softib_adapter *adapter, dma_addr_t addr)
{
	return phys_to_virt(to_phys(adapter, addr));
}
