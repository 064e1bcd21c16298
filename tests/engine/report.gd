extends RefCounted
## Tells `cargo xtask test` what the tests do. It judges them, since only it sees the
## engine's error lines and outlives a crash.


## Events go to the stream that errors go to, which keeps the two in order.
static func event(kind: String, text := "") -> void:
	printerr("@@test %s %s" % [kind, text.replace("\n", " ")])
