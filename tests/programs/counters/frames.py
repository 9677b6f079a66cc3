"""Sends 200 UDP frames of 1000 bytes, of many flows, and 7 of 100 bytes that nobody can read."""

import socket
import struct
import subprocess
import sys
import time

sender, receiver = sys.argv[1:]
with socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as wire:
    wire.bind((sender, 0))
    for port in range(200):
        ethernet = bytes.fromhex("020000000001 020000000002 0800")
        ip = struct.pack("!BBHIBBH8s", 0x45, 0, 986, 0, 64, 17, 0, bytes([192, 0, 2, 1] * 2))
        udp = struct.pack("!4H", 1024 + port, 9, 966, 0)
        wire.send((ethernet + ip + udp).ljust(1000, b"\0"))
        time.sleep(0.0005)  # The receiver's ring holds few more than are sent.
    for _ in range(7):
        wire.send(bytes.fromhex("ffffffffffff 020000000002 88b5").ljust(100, b"\0"))
subprocess.run(["ethtool", "-S", receiver], check=True)
