(* Updating by one loss after another, at one temperature, equals one update by their sum. *)
From Coq Require Import Reals Lra.
From Verify Require Import Integral TemperedUpdate.
Open Scope R_scope.

(* z 0 * ... * z (n - 1) *)
Fixpoint product_below (n : nat) (z : nat -> R) : R :=
  match n with O => 1 | S i => product_below i z * z i end.

Section Sequential.
  Context {T : Type} (prior : Integral T) (w : R) (loss : nat -> T -> R).

  Fixpoint cumulative_loss (n : nat) (t : T) : R :=
    match n with O => 0 | S i => cumulative_loss i t + loss i t end.

  (* The density after n updates. Each step sees only the last density and the new loss. *)
  Fixpoint stepwise (n : nat) : T -> R :=
    match n with
    | O => fun _ => 1
    | S i => fun t =>
        exp (- w * loss i t) * stepwise i t / integral prior (fun s => exp (- w * loss i s) * stepwise i s)
    end.

  Definition step_normalizer (i : nat) : R := integral prior (fun t => exp (- w * loss i t) * stepwise i t).

  Hypothesis probability : is_probability prior.

  Theorem sequential_coherence : forall n,
    (forall i, (i < n)%nat -> integrable prior (fun t => exp (- w * loss i t) * stepwise i t)) ->
    integrable prior (fun t => exp (- w * cumulative_loss n t))
    /\ normalizer prior w (cumulative_loss n) = product_below n step_normalizer
    /\ forall t, stepwise n t = exp (- w * cumulative_loss n t) / normalizer prior w (cumulative_loss n).
  Proof.
    induction n as [|n IH]; intros steps_finite.
    - assert (has_integral prior (fun t => exp (- w * cumulative_loss 0 t)) 1) as [finite value].
      { apply (has_integral_ext prior _ _ _ _ probability); [|reflexivity].
        intros t. simpl. now rewrite Rmult_0_r, exp_0. }
      unfold normalizer. rewrite value. repeat split; [exact finite|].
      intros t. simpl. rewrite Rmult_0_r, exp_0. field.
    - destruct IH as (finite & product & density); [auto|].
      pose proof (normalizer_positive prior w _ probability finite) as c_positive.
      set (c := normalizer prior w (cumulative_loss n)) in *.
      (* The batch weight is c times the weight of the next step, so c_(n+1) = c * z_n. *)
      assert (weight : forall t, c * (exp (- w * loss n t) * stepwise n t) = exp (- w * cumulative_loss (S n) t)).
      { intros t. simpl. rewrite density, Rmult_plus_distr_l, exp_plus. field. lra. }
      assert (has_integral prior (fun t => exp (- w * cumulative_loss (S n) t)) (c * step_normalizer n))
        as [next_finite value].
      { eapply has_integral_ext; [| exact weight | reflexivity].
        apply has_integral_scale, integrable_has_integral. auto. }
      pose proof (normalizer_positive prior w _ probability next_finite) as next_positive.
      unfold normalizer in next_positive |- *. rewrite value in next_positive |- *.
      repeat split; [exact next_finite | now rewrite product |].
      intros t. rewrite <- weight. simpl. fold (step_normalizer n). field. split; nra.
  Qed.
End Sequential.

Corollary sequential_coherence_finite :
  forall T (points : list T) (weight : T -> R) (nonneg : forall t, 0 <= weight t) w loss n,
  weighted_sum points weight (fun _ => 1) = 1 ->
  let prior := finite_integral points weight nonneg in
  let c := weighted_sum points weight (fun t => exp (- w * cumulative_loss loss n t)) in
  c = product_below n (step_normalizer prior w loss)
  /\ forall t, stepwise prior w loss n t = exp (- w * cumulative_loss loss n t) / c.
Proof.
  intros T points weight nonneg w loss n mass.
  apply (sequential_coherence _ w loss (finite_probability points weight nonneg mass) n). now intros.
Qed.
