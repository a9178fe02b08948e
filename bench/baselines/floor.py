"""The floor: start Python, read the PNG files that a list names, inflate them, and nothing else."""

import os
import struct
import sys
import threading

import deflate

CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}


def inflate(path):
    with open(path, "rb", buffering=0) as file:
        data = file.readall()
    width, height, depth, color_type = struct.unpack_from(">IIBB", data, 16)
    parts, offset = [], 8
    while offset < len(data):
        size, name = struct.unpack_from(">I4s", data, offset)
        if name == b"IDAT":
            parts.append(data[offset + 8 : offset + 8 + size])
        offset += size + 12
    size = height * (1 + (width * depth * CHANNELS[color_type] + 7) // 8)
    return deflate.zlib_decompress(b"".join(parts), size), width, height


def main():
    bytes(24 << 20)  # keeps glibc from returning each buffer to the system
    with open(sys.argv[1], encoding="utf-8") as listing:
        paths = iter(listing.read().splitlines())

    def drain():
        for path in paths:
            inflate(path)

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = [threading.Thread(target=drain) for _ in range(cores - 1)]
    for thread in threads:
        thread.start()
    drain()


if __name__ == "__main__":
    main()
