(* The facts about an integral that the proofs "for any prior" use.

   Lebesgue.v proves every field for the integral of any measure, finite or not, and
   [finite_integral] below for finite weighted sums. *)
From Coq Require Import Reals Lra List FunctionalExtensionality.
Open Scope R_scope.

Record Integral (T : Type) : Type := {
  measurable : (T -> R) -> Prop;
  integrable : (T -> R) -> Prop;
  (* Its value means nothing outside [integrable]. *)
  integral : (T -> R) -> R;
  almost_everywhere : (T -> Prop) -> Prop;

  measurable_const : forall c, measurable (fun _ => c);
  measurable_plus : forall f g, measurable f -> measurable g -> measurable (fun t => f t + g t);
  measurable_mult : forall f g, measurable f -> measurable g -> measurable (fun t => f t * g t);
  measurable_exp : forall f, measurable f -> measurable (fun t => exp (f t));
  (* Coq's ln is 0 at and below 0, so it is a Borel function on the whole line. *)
  measurable_ln : forall f, measurable f -> measurable (fun t => ln (f t));

  integrable_measurable : forall f, integrable f -> measurable f;
  integrable_zero : integrable (fun _ => 0);
  integrable_plus : forall f g, integrable f -> integrable g -> integrable (fun t => f t + g t);
  integrable_scale : forall c f, integrable f -> integrable (fun t => c * f t);
  integrable_abs : forall f, integrable f -> integrable (fun t => Rabs (f t));
  integrable_dominated : forall f g,
    measurable f -> integrable g -> (forall t, Rabs (f t) <= g t) -> integrable f;

  integral_plus : forall f g,
    integrable f -> integrable g -> integral (fun t => f t + g t) = integral f + integral g;
  integral_scale : forall c f, integrable f -> integral (fun t => c * f t) = c * integral f;
  integral_monotone : forall f g,
    integrable f -> integrable g -> (forall t, f t <= g t) -> integral f <= integral g;

  almost_everywhere_weaken : forall P Q : T -> Prop,
    (forall t, P t -> Q t) -> almost_everywhere P -> almost_everywhere Q;
  integral_zero_iff : forall f,
    integrable f -> (forall t, 0 <= f t) -> (integral f = 0 <-> almost_everywhere (fun t => f t = 0))
}.

Arguments measurable {T}.
Arguments integrable {T}.
Arguments integral {T}.
Arguments almost_everywhere {T}.

Section Consequences.
  Context {T : Type} (mu : Integral T).

  Lemma integrable_ext f g : (forall t, f t = g t) -> integrable mu f -> integrable mu g.
  Proof. intros same. now rewrite (functional_extensionality f g same). Qed.

  Lemma integral_ext f g : (forall t, f t = g t) -> integral mu f = integral mu g.
  Proof. intros same. now rewrite (functional_extensionality f g same). Qed.

  Lemma integral_zero : integral mu (fun _ => 0) = 0.
  Proof.
    rewrite (integral_ext _ (fun _ => 0 * 0)) by (intros; ring).
    rewrite integral_scale by apply integrable_zero. ring.
  Qed.

  Lemma integral_nonneg f : integrable mu f -> (forall t, 0 <= f t) -> 0 <= integral mu f.
  Proof. intros. rewrite <- integral_zero. apply integral_monotone; auto using integrable_zero. Qed.

  (* "f is integrable, and its integral is v": one fact to carry through a calculation. *)
  Definition has_integral (f : T -> R) (v : R) : Prop := integrable mu f /\ integral mu f = v.

  Lemma integrable_has_integral f : integrable mu f -> has_integral f (integral mu f).
  Proof. now split. Qed.

  Lemma has_integral_ext f g u v :
    has_integral f u -> (forall t, f t = g t) -> u = v -> has_integral g v.
  Proof. intros known same <-. now rewrite <- (functional_extensionality f g same). Qed.

  Lemma has_integral_scale c f u : has_integral f u -> has_integral (fun t => c * f t) (c * u).
  Proof. intros [finite <-]. split; [apply integrable_scale | apply integral_scale]; exact finite. Qed.

  Lemma has_integral_plus f g u v :
    has_integral f u -> has_integral g v -> has_integral (fun t => f t + g t) (u + v).
  Proof. intros [? <-] [? <-]. split; [apply integrable_plus | apply integral_plus]; assumption. Qed.
End Consequences.

(* Finite sums, of any length. Weights may be 0. *)
Section FiniteSums.
  Context {T : Type}.

  Fixpoint weighted_sum (points : list T) (weight f : T -> R) : R :=
    match points with
    | nil => 0
    | t :: rest => weight t * f t + weighted_sum rest weight f
    end.

  Lemma weighted_sum_plus points weight f g :
    weighted_sum points weight (fun t => f t + g t)
    = weighted_sum points weight f + weighted_sum points weight g.
  Proof. induction points as [|t rest IH]; simpl; [|rewrite IH]; ring. Qed.

  Lemma weighted_sum_scale points weight c f :
    weighted_sum points weight (fun t => c * f t) = c * weighted_sum points weight f.
  Proof. induction points as [|t rest IH]; simpl; [|rewrite IH]; ring. Qed.

  Variables (points : list T) (weight : T -> R).
  Hypothesis weight_nonneg : forall t, 0 <= weight t.

  Lemma weighted_sum_monotone f g :
    (forall t, f t <= g t) -> weighted_sum points weight f <= weighted_sum points weight g.
  Proof.
    intros below. induction points; simpl; [lra|].
    apply Rplus_le_compat; [apply Rmult_le_compat_l|]; auto.
  Qed.

  Lemma weighted_sum_zero_iff f :
    (forall t, 0 <= f t) ->
    (weighted_sum points weight f = 0 <-> forall t, In t points -> 0 < weight t -> f t = 0).
  Proof.
    intros f_nonneg.
    assert (sum_nonneg : forall some, 0 <= weighted_sum some weight f).
    { induction some; simpl; [lra|]. auto using Rplus_le_le_0_compat, Rmult_le_pos. }
    induction points as [|s rest IH]; simpl; [tauto|].
    specialize (sum_nonneg rest). specialize (f_nonneg s). pose proof (weight_nonneg s) as weight_s.
    split.
    - intros zero t [<- | later] heavy; [nra|]. apply IH; [nra | assumption..].
    - intros vanishes. rewrite (proj2 IH) by auto.
      destruct weight_s as [heavy | <-]; [rewrite (vanishes s) by auto|]; ring.
  Qed.

  Definition finite_integral : Integral T.
  Proof.
    refine {|
      measurable := fun _ => True;
      integrable := fun _ => True;
      integral := weighted_sum points weight;
      almost_everywhere := fun P => forall t, In t points -> 0 < weight t -> P t
    |}; auto using weighted_sum_plus, weighted_sum_scale, weighted_sum_monotone, weighted_sum_zero_iff.
  Defined.
End FiniteSums.
