extends MultiMeshInstance3D
## Gives the fish their shape: a body and a tail, with the front at -Z.


func _ready() -> void:
	var body := SphereMesh.new()
	body.radial_segments = 8
	body.rings = 4
	var tail := PrismMesh.new()
	tail.size = Vector3(0.3, 0.25, 0.04)
	var tool := SurfaceTool.new()
	tool.append_from(body, 0, Transform3D(Basis.from_scale(Vector3(0.24, 0.2, 0.55)), Vector3.ZERO))
	tool.append_from(tail, 0, Transform3D(Basis(Vector3.RIGHT, -PI / 2.0), Vector3.BACK * 0.3))
	multimesh.mesh = tool.commit()
