(* Under a finite sum every posterior is proper. Series give improper priors, and an F_1 with an edge. *)
From Coq Require Import Reals Lra List Classical.
From Verify Require Import Integral Bregman ProperPosteriors.
Open Scope R_scope.

(* The limit of a sequence, or 0 if it has none. Taking it as a supremum needs no axiom of choice. *)
Lemma limit_or_zero (u : nat -> R) : { l : R | forall l', Un_cv u l' -> l = l' }.
Proof.
  set (candidate l := Un_cv u l \/ (l = 0 /\ ~ exists l', Un_cv u l')).
  assert (unique : forall l l', candidate l -> candidate l' -> l = l').
  { intros l l' [|[-> none]] [|[-> none']]; eauto using UL_sequence; exfalso; eauto. }
  assert (some : exists l, candidate l).
  { unfold candidate. destruct (classic (exists l, Un_cv u l)) as [[l ?]|]; eauto. }
  destruct (completeness candidate) as (l & upper & least); [|exact some|].
  - destruct some as [l ?]. exists l. intros l' ?. right. auto.
  - exists l. intros l' converges. assert (candidate l') by now left.
    apply Rle_antisym; [apply least; intros ? ?; right|]; auto.
Qed.

Lemma constant_converges c : Un_cv (fun _ => c) c.
Proof. intros epsilon positive. exists O. intros n _. now rewrite R_dist_eq. Qed.

Section Series.
  Variable weight : nat -> R.
  Hypothesis weight_nonneg : forall k, 0 <= weight k.

  Fixpoint below (n : nat) : list nat := match n with O => nil | S k => k :: below k end.
  Definition partial (f : nat -> R) (n : nat) : R := weighted_sum (below n) weight f.
  Definition summable (f : nat -> R) : Prop := exists B, forall n, partial (fun k => Rabs (f k)) n <= B.
  Definition series (f : nat -> R) : R := proj1_sig (limit_or_zero (partial f)).

  Lemma series_is f l : Un_cv (partial f) l -> series f = l.
  Proof. apply (proj2_sig (limit_or_zero (partial f))). Qed.

  Lemma partial_monotone f g n : (forall k, f k <= g k) -> partial f n <= partial g n.
  Proof. now apply weighted_sum_monotone. Qed.

  Lemma partial_growing f : (forall k, 0 <= f k) -> Un_growing (partial f).
  Proof.
    intros nonneg n. pose proof (Rmult_le_pos _ _ (weight_nonneg n) (nonneg n)). unfold partial; simpl. lra.
  Qed.

  Lemma summable_dominated f g : summable g -> (forall k, Rabs (f k) <= g k) -> summable f.
  Proof.
    intros [B bounded] smaller. exists B. intros n. eapply Rle_trans; [|apply (bounded n)].
    apply partial_monotone. eauto using Rle_trans, Rle_abs.
  Qed.

  Lemma summable_plus f g : summable f -> summable g -> summable (fun k => f k + g k).
  Proof.
    intros [B ?] [C ?]. exists (B + C). intros n.
    eapply Rle_trans; [apply partial_monotone; intros k; apply Rabs_triang|].
    unfold partial in *. rewrite weighted_sum_plus. now apply Rplus_le_compat.
  Qed.

  Lemma summable_scale c f : summable f -> summable (fun k => c * f k).
  Proof.
    intros [B ?]. exists (Rabs c * B). intros n.
    eapply Rle_trans; [apply partial_monotone; intros k; right; apply Rabs_mult|].
    unfold partial in *. rewrite weighted_sum_scale. auto using Rmult_le_compat_l, Rabs_pos.
  Qed.

  Lemma summable_zero : summable (fun _ => 0).
  Proof. exists 0. unfold partial. induction n; simpl; [|rewrite Rabs_R0 at 1]; lra. Qed.

  (* f is the difference of |f| and |f| - f, whose partial sums grow and are bounded. *)
  Lemma series_converges f : summable f -> Un_cv (partial f) (series f).
  Proof.
    intros [B bounded].
    assert (size : forall k, - Rabs (f k) <= f k <= Rabs (f k)) by (intros k; split_Rabs; lra).
    assert (split_up : forall n,
      partial (fun k => Rabs (f k)) n - partial (fun k => Rabs (f k) - f k) n = partial f n).
    { unfold partial. induction n; simpl; lra. }
    destruct (growing_cv (partial (fun k => Rabs (f k)))) as [a to_a].
    { apply partial_growing. intros k. apply Rabs_pos. }
    { exists B. now intros ? [n ->]. }
    destruct (growing_cv (partial (fun k => Rabs (f k) - f k))) as [b to_b].
    { apply partial_growing. intros k. specialize (size k). lra. }
    { exists (2 * B). intros ? [n ->]. apply Rle_trans with (partial (fun k => 2 * Rabs (f k)) n).
      - apply partial_monotone. intros k. specialize (size k). lra.
      - specialize (bounded n). unfold partial in *. rewrite weighted_sum_scale. lra. }
    pose proof (Un_cv_ext _ _ split_up _ (CV_minus _ _ _ _ to_a to_b)) as converges.
    now rewrite (series_is f _ converges).
  Qed.

  Lemma series_zero_iff f : summable f -> (forall k, 0 <= f k) ->
    (series f = 0 <-> forall k, 0 < weight k -> f k = 0).
  Proof.
    intros finite nonneg. pose proof (partial_growing f nonneg) as growing. split.
    - intros zero k. apply (weighted_sum_zero_iff (below (S k)) weight weight_nonneg f nonneg); [|now left].
      apply Rle_antisym.
      + rewrite <- zero. apply (growing_ineq _ _ growing (series_converges f finite) (S k)).
      + apply Rge_le, (growing_prop _ (S k) O growing), Nat.le_0_l.
    - intros vanishes. apply series_is, (Un_cv_ext (fun _ => 0)), constant_converges.
      intros n. symmetry. apply weighted_sum_zero_iff; auto.
  Qed.

  Definition series_integral : Integral nat.
  Proof.
    refine {|
      measurable := fun _ => True;
      integrable := summable;
      integral := series;
      almost_everywhere := fun P => forall k, 0 < weight k -> P k;
      integrable_zero := summable_zero;
      integrable_plus := summable_plus;
      integrable_scale := summable_scale;
      integrable_dominated := fun f g _ => summable_dominated f g;
      integral_zero_iff := series_zero_iff
    |}; auto.
    - intros f g ? ?. apply series_is, (Un_cv_ext (fun n => partial f n + partial g n)).
      + intros n. symmetry. apply weighted_sum_plus.
      + auto using CV_plus, series_converges.
    - intros c f ?. apply series_is, (Un_cv_ext (fun n => c * partial f n)).
      + intros n. symmetry. apply weighted_sum_scale.
      + apply CV_mult; auto using constant_converges, series_converges.
    - intros f g ? ? ?.
      apply (@Rle_cv_lim (partial f) (partial g)); auto using partial_monotone, series_converges.
  Defined.
End Series.

(* Unit Gaussians with means k = 0, 1, 2, ... and weights exp(k^2/2). *)
Definition steep_weight (k : nat) : R := exp (INR k * INR k / 2).
Definition steep_prior : Integral nat := series_integral steep_weight (fun k => Rlt_le _ _ (exp_pos _)).
Definition steep_F : nat -> point -> Prop := F steep_prior (fun k _ => INR k) (gaussian 1) (fun _ => True).

Example steep_extension m n x0 x1 :
  (m < n)%nat -> steep_F m x1 -> steep_F n (between x0 x1 (INR m / INR n)).
Proof. intros. apply fm_extension; try easy. intros k. apply gaussian_above_tangent. Qed.

(* The prior integral is a geometric series with ratio exp x. *)
Theorem steep_F1_is_half_line : forall x : point, steep_F 1 x <-> x O < 0.
Proof.
  intros x. set (term k := exp (INR k * x O - x O * x O / 2)).
  set (sum := partial steep_weight (fun k => Rabs (likelihood nat (fun k _ => INR k) (gaussian 1) 1 x k))).
  assert (start : sum O = 0) by reflexivity.
  assert (step : forall n, sum (S n) = term n + sum n).
  { intros n. unfold sum, partial; simpl. f_equal. unfold likelihood, steep_weight, term.
    rewrite Rabs_pos_eq, <- exp_plus by (left; apply exp_pos).
    f_equal. unfold D, tangent; simpl. unfold dot; simpl. field. }
  change (True /\ (exists B, forall n, sum n <= B) <-> x O < 0). split.
  - intros [_ [B bounded]]. apply Rnot_le_lt. intros nonneg.
    assert (linear : forall n, INR n * term O <= sum n).
    { induction n; [simpl; lra|]. rewrite step, S_INR.
      assert (term O <= term n) by (apply exp_monotone; simpl; pose proof (pos_INR n); nra). lra. }
    assert (positive : 0 < term O) by apply exp_pos.
    assert (unbounded : exists n, INR n > B / term O).
    { destruct (archimed (Rabs (B / term O))) as [above _]. pose proof (Rle_abs (B / term O)).
      exists (Z.abs_nat (up (Rabs (B / term O)))).
      rewrite INR_IZR_INZ, Zabs2Nat.id_abs, abs_IZR. eapply Rlt_le_trans; [|apply Rle_abs]. lra. }
    destruct unbounded as [n beyond].
    apply (Rmult_gt_compat_r _ _ _ positive) in beyond.
    replace (B / term O * term O) with B in beyond by (field; lra).
    specialize (linear n). specialize (bounded n). lra.
  - intros negative. assert (ratio : exp (x O) < 1) by (rewrite <- exp_0; now apply exp_increasing).
    assert (geometric : forall n, sum n = (term O - term n) / (1 - exp (x O))).
    { induction n as [|n IH]; [rewrite start; field; lra|]. rewrite step, IH.
      replace (term (S n)) with (term n * exp (x O)); [field; lra|].
      unfold term. rewrite <- exp_plus, S_INR. f_equal. ring. }
    split; [exact I|]. exists (term O / (1 - exp (x O))). intros n. rewrite geometric.
    assert (0 < term n) by apply exp_pos.
    apply Rmult_le_compat_r; [left; apply Rinv_0_lt_compat|]; lra.
Qed.
