import struct
import sys
import sysconfig

config = sysconfig.get_config_var
banner = sys.version + sys.copyright
vendors = {"Anaconda": "Anaconda", "Enthought": "Canopy", "ActiveState": "ActivePython", "PyPy": "PyPy"}
suffix = config("EXT_SUFFIX") or config("SO") or ""
facts = {
    "VERSION": "%d.%d.%d" % sys.version_info[:3],
    "INTERPRETER_ID": next((name for word, name in vendors.items() if word in banner), "Python"),
    "STDLIB": sysconfig.get_path("stdlib"),
    "STDARCH": sysconfig.get_path("platstdlib"),
    "SITELIB": sysconfig.get_path("purelib"),
    "SITEARCH": sysconfig.get_path("platlib"),
    "SOABI": suffix[1:].rpartition(".")[0],
    "FREE_THREADED": "ON" if config("Py_GIL_DISABLED") else "OFF",
    "abi": getattr(sys, "abiflags", ""),
    "pointer": struct.calcsize("P"),
    "include": sysconfig.get_path("include"),
    "prefix": getattr(sys, "base_prefix", sys.prefix),
    "libdir": config("LIBDIR"),
    "libpl": config("LIBPL"),
    "libs": config("LIBS"),
    "syslibs": config("SYSLIBS"),
}
for name in facts:
    print("%s=%s" % (name, facts[name] or ""))
