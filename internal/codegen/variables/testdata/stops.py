# Prints, at each stop, the variables of every frame: "stop function variable value".
import gdb

gdb.execute("run")
stop = 0
while gdb.selected_inferior().pid:
    frame = gdb.newest_frame()
    while frame:
        block = frame.block()
        while True:
            for symbol in filter(lambda s: s.is_variable or s.is_argument, block):
                value = symbol.value(frame)
                parts = [(symbol.name, value)]
                if value.type.code == gdb.TYPE_CODE_STRUCT:
                    parts = [(symbol.name + "." + f.name, value[f]) for f in value.type.fields()]
                for name, part in parts:
                    # gdb calls what lies beyond the last piece a synthetic pointer.
                    if not part.is_optimized_out and "synthetic" not in str(part):
                        print("@ %04d %s %s=%s" % (stop, frame.name(), name, part))
            if block.function:
                break
            block = block.superblock
        frame = frame.older()
    stop += 1
    gdb.execute("continue")
