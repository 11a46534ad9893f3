// Hopper's tensor copy engine, and the barriers in local memory that it reports to.
#include "arch/nvidia/ptx.cl"

// A signal completes a lap when enough items have arrived, and all expected bytes have landed.
typedef ulong signal;

INLINE void signal_create(local signal *which, uint arrivals)
{
    __asm__ volatile("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async.shared::cta;"
                     :
                     : "r"(local_address(which)), "r"(arrivals)
                     : "memory");
}

INLINE void signal_arrive(local signal *which)
{
    __asm__ volatile("mbarrier.arrive.shared.b64 _, [%0];"
                     :
                     : "r"(local_address(which))
                     : "memory");
}

// Arrives, and announces the bytes of the copies that follow.
INLINE void signal_expect(local signal *which, uint bytes)
{
    __asm__ volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
                     :
                     : "r"(local_address(which)), "r"(bytes)
                     : "memory");
}

// Waits for the end of an even or an odd lap. A new signal counts as past an odd one. Each try
// sleeps a little; a signal that never comes ends the kernel with an error, not with a hung card.
INLINE void signal_wait(local signal *which, uint lap)
{
    __asm__ volatile("{ .reg .pred done; .reg .u32 tries; mov.u32 tries, 0; again:\n"
                     "mbarrier.try_wait.parity.shared.b64 done, [%0], %1; @done bra over;\n"
                     "add.u32 tries, tries, 1; setp.lt.u32 done, tries, 0x1000000;\n"
                     "@done bra again; trap; over: }"
                     :
                     : "r"(local_address(which)), "r"(lap)
                     : "memory");
}

#define TENSOR_MAP_BYTES 128
#define SET_FIELD(field, operands) SM_90A "tensormap.replace.tile." field " [%0], " operands ";\n"
#define SET_32(field, operands) SET_FIELD(field ".shared::cta.b1024.b32", operands)
#define SET_64(field, operands) SET_FIELD(field ".shared::cta.b1024.b64", operands)

// Describes matrices of bytes to the engine, with no help from the host. A box is 128 bytes by
// `box_rows`, and lands with the 128-byte swizzle. One whole warp calls this.
INLINE void tensor_map_create(warp lanes, global uchar *map, local uchar *draft,
                              const global uchar *bytes, uint width, uint rows, ulong row_stride,
                              ulong batch_stride, uint box_rows)
{
    ((local uint *)draft)[lane_id()] = 0;
    lane_sync(lanes);
    // clang-format off
    if (lane_id() == 0)
        __asm__ volatile(SET_64("global_address", "%1") SET_32("rank", "2") // one less than it is
                         SET_32("global_dim", "0, %2") SET_32("box_dim", "0, 128")
                         SET_32("global_dim", "1, %3") SET_32("box_dim", "1, %4")
                         SET_32("global_dim", "2, 0x7fffffff") SET_32("box_dim", "2, 1")
                         SET_64("global_stride", "0, %5") SET_64("global_stride", "1, %6")
                         SET_32("element_stride", "0, 1") SET_32("element_stride", "1, 1")
                         SET_32("element_stride", "2, 1") SET_32("swizzle_mode", "3")
                         :
                         : "r"(local_address(draft)), "l"((ulong)bytes), "r"(width), "r"(rows),
                           "r"(box_rows), "l"(row_stride), "l"(batch_stride)
                         : "memory");
    // clang-format on
    lane_sync(lanes);
    // The empty group at the end waits until the engine has dropped any older map at this address.
    __asm__ volatile("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu"
                     ".sync.aligned [%0], [%1], 128;"
                     "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;"
                     "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;"
                     :
                     : "l"((ulong)map), "r"(local_address(draft))
                     : "memory");
}

// Where the swizzle puts the byte that would otherwise lie at `offset` in a box.
INLINE uint swizzled(uint offset)
{
    return offset ^ (offset / 128 % 8 * 16);
}

// Starts the copy of one box. What lies outside the matrix arrives as zeros.
INLINE void tensor_copy(local uchar *to, const global uchar *map, uint byte, uint row, uint batch,
                        local signal *landed)
{
    __asm__ volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
                     " [%0], [%1, {%2, %3, %4}], [%5];"
                     :
                     : "r"(local_address(to)), "l"((ulong)map), "r"(byte), "r"(row), "r"(batch),
                       "r"(local_address(landed))
                     : "memory");
}
