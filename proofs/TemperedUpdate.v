(* The tempered update of a prior. A probability that is absolutely continuous with respect
   to the prior is represented by its density. The temperature w may be any real number. *)
From Coq Require Import Reals Lra.
From Verify Require Import Integral.
Open Scope R_scope.

Section Update.
  Context {T : Type} (prior : Integral T).

  Definition is_probability : Prop := has_integral prior (fun _ => 1) 1.

  Definition is_density (r : T -> R) : Prop := (forall t, 0 <= r t) /\ has_integral prior r 1.

  (* Z, and the density g of the update. *)
  Definition normalizer (w : R) (loss : T -> R) : R := integral prior (fun t => exp (- w * loss t)).
  Definition update (w : R) (loss : T -> R) (t : T) : R := exp (- w * loss t) / normalizer w loss.

  Variables (w : R) (loss : T -> R).
  Hypothesis probability : is_probability.
  Hypothesis normalizer_finite : integrable prior (fun t => exp (- w * loss t)).

  (* If Z were 0, a positive function would vanish almost everywhere, and the prior would have no mass. *)
  Lemma normalizer_positive : 0 < normalizer w loss.
  Proof.
    assert (nonneg : forall t, 0 <= exp (- w * loss t)) by (left; apply exp_pos).
    destruct (integral_nonneg prior _ normalizer_finite nonneg) as [positive | zero]; [exact positive|].
    destruct probability as [one_integrable mass].
    enough (integral prior (fun _ => 1) = 0) by lra.
    apply integral_zero_iff; [assumption | intros; lra |].
    apply almost_everywhere_weaken with (fun t => exp (- w * loss t) = 0).
    - intros t. pose proof (exp_pos (- w * loss t)). lra.
    - apply integral_zero_iff; auto.
  Qed.

  Theorem update_density_positive : forall t, 0 < update w loss t.
  Proof. intros t. apply Rdiv_lt_0_compat; [apply exp_pos | apply normalizer_positive]. Qed.

  Theorem update_normalized :
    0 < normalizer w loss /\ integrable prior (update w loss) /\ integral prior (update w loss) = 1.
  Proof.
    pose proof normalizer_positive as positive. split; [exact positive|].
    apply (has_integral_ext prior (fun t => / normalizer w loss * exp (- w * loss t)) _
             (/ normalizer w loss * normalizer w loss)).
    - apply has_integral_scale, integrable_has_integral, normalizer_finite.
    - intros t. unfold update. field. lra.
    - field. lra.
  Qed.

  Lemma update_is_density : is_density (update w loss).
  Proof. split; [left; apply update_density_positive | apply update_normalized]. Qed.
End Update.

Lemma finite_probability {T} points weight (nonneg : forall t : T, 0 <= weight t) :
  weighted_sum points weight (fun _ => 1) = 1 -> is_probability (finite_integral points weight nonneg).
Proof. now split. Qed.

Corollary update_normalized_finite : forall T (points : list T) (weight loss : T -> R) (w : R),
  (forall t, 0 <= weight t) -> weighted_sum points weight (fun _ => 1) = 1 ->
  let Z := weighted_sum points weight (fun t => exp (- w * loss t)) in
  0 < Z /\ weighted_sum points weight (fun t => exp (- w * loss t) / Z) = 1.
Proof.
  intros T points weight loss w nonneg mass.
  split; apply (update_normalized _ w loss (finite_probability points weight nonneg mass) I).
Qed.
