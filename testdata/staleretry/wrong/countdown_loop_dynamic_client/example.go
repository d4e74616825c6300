// Package example counts attempts down and sleeps between them, but gives the
// dynamic client the same unstructured object each time.
package example

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

var errBusy = errors.New("object keeps changing")

type Pusher struct {
	Resource dynamic.ResourceInterface
	Pause    time.Duration
}

func (p *Pusher) Push(ctx context.Context, obj *unstructured.Unstructured) (types.UID, error) {
	for left := 5; left > 0; left-- {
		out, err := p.Resource.Update(ctx, obj, metav1.UpdateOptions{}) // want `.obj. is sent again after a conflict without being re-read`
		if err != nil {
			if !apierrors.IsConflict(err) {
				return "", err
			}
			time.Sleep(p.Pause)
			continue
		}
		return out.GetUID(), nil
	}
	return "", errBusy
}
