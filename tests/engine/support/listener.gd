extends Logger
## Collects the errors and warnings that are printed, as [text, whether it is a warning].

var heard := []


func _log_error(_function, _file, _line, code, rationale, _notify, type, _backtraces):
	heard.append([rationale if rationale else code, type == ERROR_TYPE_WARNING])
