(* The sets F_m of averages at which m observations make the posterior proper, for any prior. *)
From Coq Require Import Reals Lra List.
From Verify Require Import Inequalities Integral Bregman.
Open Scope R_scope.

Lemma exp_monotone u v : u <= v -> exp u <= exp v.
Proof. intros [less | ->]; [left; now apply exp_increasing | apply Rle_refl]. Qed.

Section AnyPrior.
  (* The prior, proper or not, is an integral over an index t of the members, whose means are [mean t]. *)
  Variables (T : Type) (prior : Integral T) (mean : T -> point).
  Variables (g : generator) (core : point -> Prop).

  Definition likelihood (m : nat) (x : point) (t : T) : R := exp (- INR m * D g x (mean t)).
  Definition F (m : nat) (x : point) : Prop := core x /\ integrable prior (likelihood m x).

  Hypothesis core_convex : convex core.
  (* Only the members need a tangent. Data may lie on the boundary of the core, where there is none. *)
  Hypothesis members_have_tangents : forall t, above_tangent g core (mean t).
  Hypothesis divergence_measurable : forall x, core x -> measurable prior (fun t => D g x (mean t)).

  Lemma in_F_if_dominated m x bound :
    core x -> integrable prior bound -> (forall t, likelihood m x t <= bound t) -> F m x.
  Proof.
    intros inside finite below. split; [exact inside|].
    apply integrable_dominated with bound; [|exact finite|].
    - apply measurable_exp, measurable_mult; [apply measurable_const | now apply divergence_measurable].
    - intros t. rewrite Rabs_pos_eq; [apply below | left; apply exp_pos].
  Qed.

  (* The printed proof has the Chernoff information where this one keeps G_s, which does not depend on t. *)
  Theorem fm_convex : forall (m : nat) (x0 x1 : point) (s : R),
    F m x0 -> F m x1 -> 0 <= s <= 1 -> F m (between x0 x1 s).
  Proof.
    intros m x0 x1 s [in0 finite0] [in1 finite1] share.
    apply in_F_if_dominated with (fun t =>
      exp (INR m * jensen_gap g x0 x1 s) * ((1 - s) * likelihood m x0 t + s * likelihood m x1 t)).
    - now apply core_convex.
    - apply integrable_scale, integrable_plus; now apply integrable_scale.
    - intros t. unfold likelihood. rewrite weighted_bregman_identity, !Ropp_mult_distr_l_reverse.
      eapply Rle_trans; [|apply Rmult_le_compat_l; [left; apply exp_pos | now apply exp_convexity_step]].
      rewrite <- exp_plus. apply exp_monotone. lra.
  Qed.

  Theorem fm_increasing : forall (m : nat) (x : point), F m x -> F (m + 1) x.
  Proof.
    intros m x [inside finite]. apply in_F_if_dominated with (likelihood m x); try assumption.
    intros t. apply exp_monotone. rewrite plus_INR. simpl.
    pose proof (divergence_nonnegative g core x _ (members_have_tangents t) inside). lra.
  Qed.

  Theorem fm_extension : forall (m n : nat) (x0 x1 : point),
    (m < n)%nat -> core x0 -> F m x1 -> F n (between x0 x1 (INR m / INR n)).
  Proof.
    intros m n x0 x1 longer in0 [in1 finite]. apply lt_INR in longer. pose proof (pos_INR m).
    set (s := INR m / INR n).
    assert (count : INR m = INR n * s) by (unfold s; field; lra).
    assert (share : 0 <= s <= 1) by (split; nra).
    apply in_F_if_dominated with (fun t => exp (INR n * jensen_gap g x0 x1 s) * likelihood m x1 t).
    - now apply core_convex.
    - now apply integrable_scale.
    - intros t. unfold likelihood. rewrite <- exp_plus, count. apply exp_monotone.
      pose proof (extension_divergence_bound g core x0 x1 _ s in0 (proj2 share) (members_have_tangents t))
        as bound.
      apply (Rmult_le_compat_l (INR n)) in bound; lra.
  Qed.
End AnyPrior.

Arguments F {T}.

(* The hypotheses can be met: any finite prior on Poisson means, with data that may be 0. *)
Example finite_poisson_prior (atoms : list R) weight (nonnegative : forall b, 0 <= weight b) m n x0 x1 :
  let proper := F (finite_integral atoms weight nonnegative) (fun b _ => exp b) poisson half_line in
  (m < n)%nat -> half_line x0 -> proper m x1 -> proper n (between x0 x1 (INR m / INR n)).
Proof.
  apply fm_extension; [exact half_line_convex | | easy].
  intros b. apply poisson_above_tangent, exp_pos.
Qed.
