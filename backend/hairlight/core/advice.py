"""The known failures, and what to do about each: for `hairlight doctor` and the add-on alike."""

import re

# What Blender's bpy module and PyTorch load on Linux, and the Debian package of each.
SYSTEM_LIBRARIES = {
    "libX11.so.6": "libx11-6",
    "libXrender.so.1": "libxrender1",
    "libXfixes.so.3": "libxfixes3",
    "libXi.so.6": "libxi6",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libSM.so.6": "libsm6",
    "libICE.so.6": "libice6",
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
}
REINSTALL = "Install the backend again, with Reinstall in the Backend panel or with the tool that installed it."
ONE_RELEASE = "Install the add-on and the backend from one release: clear the Program preference to use the add-on's."
DRIVER = "Install NVIDIA's newest driver and restart the computer; then install the backend again."

# The first that matches applies.
KNOWN = (
    (r"no space left|not enough space|disk quota exceeded", "Free some disk space, then try again."),
    (r"GLIBC(XX)?_[\d.]+' not found", "This Linux is too old: the backend needs glibc 2.28 or later."),
    (
        r"DLL load failed|WinError (126|1114)\b",
        "Install Microsoft's Visual C++ Redistributable for x64, which PyTorch needs.",
    ),
    (r"driver on your system is too old|Found no NVIDIA driver|driver version is insufficient", DRIVER),
    (
        r"no kernel image is available",
        "This PyTorch does not support the GPU: choose the CPU as the device, or install another build, as the "
        "manual's Installing page says.",
    ),
    (
        r"The device \S+ is not available",
        "Choose the automatic device. Copy Diagnostics, or `hairlight doctor`, tells why a GPU is not found.",
    ),
    (r"of different versions|hairlight( \w+)?: error: (unrecognized arguments|argument COMMAND)", ONE_RELEASE),
    (r"Cannot listen on .*port", "Choose another port with --port, or stop the program that uses this one."),
    (r"The weights in .*reinstall Hairlight", REINSTALL),
    (
        r"The weights in |There are no weights in ",
        "To use the weights that ship, clear the Weights preference, or leave out --weights.",
    ),
    (
        r"EGL_(BAD|NOT_INIT)|Unable to open a display|OpenGL context",
        "Install a graphics driver, or software OpenGL: on Debian and Ubuntu, `sudo apt-get install libgl1-mesa-dri`.",
    ),
    (
        r"invalid peer certificate|UnknownIssuer",
        "A proxy seems to sign the connection: set SSL_CERT_FILE to its certificate, and start Blender again.",
    ),
    (
        r"dns error|Failed to (fetch|download)|error sending request|timed out",
        "Check the connection and try again: what has arrived is kept. The manual covers proxies and mirrors.",
    ),
    (
        r"No solution found|no wheels with a matching",
        "The backend needs Windows 10, macOS 14 or glibc 2.28, or later. On an older system, use a backend on another "
        "computer.",
    ),
    (
        r"used by another process|Access is denied|WinError (5|32)\b",
        "Close every other Blender and hairlight command, then try again.",
    ),
    (r"signal 4\b|Illegal instruction", "This processor is too old for it: use a backend on another computer."),
    (r"out of memory|MemoryError|signal 9\b", "Memory may have run out: close other programs, or use a smaller view."),
    (r"ModuleNotFoundError|ImportError|cannot open shared object|dtype size changed|signal (6|7|11)\b", REINSTALL),
)


def advice_for(text: str) -> str:
    """What to do about an error or the end of a log; empty if it is not a known failure."""
    missing = re.findall(r"(lib\S+?\.so[.\d]*): cannot open shared object", text)
    if packages := dict.fromkeys(SYSTEM_LIBRARIES[name] for name in missing if name in SYSTEM_LIBRARIES):
        return f"Install what the system lacks: on Debian and Ubuntu, `sudo apt-get install {' '.join(packages)}`."
    return next((advice for pattern, advice in KNOWN if re.search(pattern, text, re.IGNORECASE)), "")
