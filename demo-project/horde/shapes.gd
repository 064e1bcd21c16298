extends RefCounted
## Meshes that are cheap enough to draw by the thousand. Their front is -Z.


## 36 triangles, with the origin at the feet and the arms held out.
static func walker() -> ArrayMesh:
	var tool := SurfaceTool.new()
	_add_wedge(tool, Vector3(0.56, 1.45, 0.28), Vector3(0.0, 0.725, 0.0), PI)
	for side: float in [-0.21, 0.21]:
		_add_wedge(tool, Vector3(0.14, 0.45, 0.14), Vector3(side, 1.33, -0.3), -PI / 2.0)
	var head := BoxMesh.new()
	head.size = Vector3.ONE * 0.27
	tool.append_from(head, 0, Transform3D(Basis.IDENTITY, Vector3(0.0, 1.62, -0.04)))
	return tool.commit()


## 8 triangles, with the origin at the centre.
static func flyer() -> ArrayMesh:
	var tool := SurfaceTool.new()
	_add_wedge(tool, Vector3(0.4, 0.45, 0.06), Vector3.ZERO, -PI / 2.0)
	return tool.commit()


static func _add_wedge(tool: SurfaceTool, size: Vector3, centre: Vector3, pitch: float) -> void:
	var wedge := PrismMesh.new()
	wedge.size = size
	tool.append_from(wedge, 0, Transform3D(Basis(Vector3.RIGHT, pitch), centre))
