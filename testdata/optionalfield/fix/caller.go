package fix

import "context"

func (k *keeper) handsMapToOtherFile(ctx context.Context) error {
	pod := k.pod(ctx)
	markSeen(pod.Labels)
	return k.Update(ctx, pod)
}
