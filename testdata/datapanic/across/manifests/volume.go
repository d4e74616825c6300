package manifests

import "k8s.io/apimachinery/pkg/api/resource"

type Volume struct{ size, class string }

func (v *Volume) WithSize(size string) *Volume {
	v.size = size
	return v
}

func (v *Volume) WithClass(class string) *Volume {
	v.class = class
	return v
}

func (v *Volume) Size() resource.Quantity { return resource.MustParse(v.size) }
